"""A small URDF with the Go2's joint names and leg lengths, so that its robot file fits."""

from importlib.metadata import distributions

HAS_GO2 = any(distributions(name='example-robot-data'))


def _link(name, mass, inertia, shape, drop=0.0):
    moments = ' '.join(
        f'i{a}{b}="{inertia * (a == b)}"' for a, b in ['xx', 'yy', 'zz', 'xy', 'xz', 'yz']
    )
    return f"""<link name="{name}">
      <inertial><mass value="{mass}"/><inertia {moments}/></inertial>
      <visual><geometry><mesh filename="package://absent/{name}.dae"/></geometry></visual>
      <collision><origin xyz="0 0 {drop}"/><geometry>{shape}</geometry></collision></link>"""


def _joint(parent, child, origin):
    return f"""<joint name="{child}_joint" type="revolute">
      <parent link="{parent}"/><child link="{child}"/><origin xyz="{origin}"/><axis xyz="0 1 0"/>
      <limit lower="-2.7" upper="2.7" effort="40" velocity="20"/></joint>"""


def write_quadruped(folder):
    """Write the URDF, and return the settings that simulate it."""
    parts, ball = [_link('trunk', 10, 0.2, '<box size="0.4 0.2 0.1"/>')], '<sphere radius="0.02"/>'
    for leg, x, y in [('FL', 1, 1), ('FR', 1, -1), ('RL', -1, 1), ('RR', -1, -1)]:
        thigh, calf = f'{leg}_thigh', f'{leg}_calf'
        parts += [_link(thigh, 1, 0.005, ball), _joint('trunk', thigh, f'{0.19 * x} {0.14 * y} 0')]
        parts += [_link(calf, 0.2, 0.002, ball, -0.213), _joint(thigh, calf, '0 0 -0.213')]
    dummy = ' '.join(f'i{axes}="1e-6"' for axes in ['xx', 'yy', 'zz', 'xy', 'xz', 'yz'])
    parts.append(f"""<link name="base"><inertial><mass value="0.001"/><inertia {dummy}/></inertial>
      </link><joint name="root" type="fixed"><parent link="base"/><child link="trunk"/></joint>""")
    path = folder / 'quadruped.urdf'
    path.write_text(f'<robot name="quadruped">{"".join(parts)}</robot>')
    return {'urdf': str(path), 'stance': '*_thigh_joint=0.82 *_calf_joint=-1.64'}
