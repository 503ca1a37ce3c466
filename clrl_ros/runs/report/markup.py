"""HTML in which any text is escaped unless it was made here."""

import html
from collections.abc import Iterable, Sequence
from importlib.resources import files


class Html(str):
    """Finished markup."""


def tag(name: str, *children: object, **attributes: str) -> Html:
    """An element. An attribute such as `class_` loses its underscore."""
    pairs = ''.join(f' {key.strip("_")}="{html.escape(text)}"' for key, text in attributes.items())
    inner = ''.join(c if isinstance(c, Html) else html.escape(str(c)) for c in children)
    return Html(f'<{name}{pairs}>{inner}</{name}>\n')


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    """A table that scrolls sideways where the page is too narrow for it."""
    head = tag('tr', *(tag('th', title, scope='col') for title in header))
    body = (tag('tr', *(tag('td', cell) for cell in row)) for row in rows)
    return tag('div', tag('table', tag('thead', head), tag('tbody', *body)), class_='scroll')


def figure(svg: str, caption: str) -> Html:
    """A chart with its caption."""
    return tag('figure', tag('div', Html(svg), class_='scroll'), tag('figcaption', caption))


def page(title: str, *sections: Html) -> str:
    """A whole page, which loads nothing and runs no script."""
    style = Html(files(__package__).joinpath('style.css').read_text('utf-8'))
    metas = Html(
        '<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    )
    head = tag('head', metas, tag('title', title), tag('style', style))
    return '<!doctype html>\n' + tag(
        'html', head, tag('body', tag('h1', title), *sections), lang='en'
    )
