<?xml version="1.0" encoding="UTF-8"?>
<!-- Reward and relevance on the chase. A relevance curve is /relevance/CONTEXT/GROUP. -->
<root>
  <tabbed_widget name="Main Window" parent="main_window">
    <Tab tab_name="clrl_ros" containers="1">
      <Container>
        <DockSplitter orientation="-" count="4" sizes="0.25;0.25;0.25;0.25">
          <DockArea name="Reward">
            <plot mode="TimeSeries" style="Lines" flip_x="false" flip_y="false">
              <limitY/>
              <curve name="/observation/observation/reward" color="#cc79a7"/>
            </plot>
          </DockArea>
          <DockArea name="Relevance at stage 1">
            <plot mode="TimeSeries" style="Lines" flip_x="false" flip_y="false">
              <limitY min="0" max="1"/>
              <curve name="/relevance/stage=1/ball1" color="#0072b2"/>
              <curve name="/relevance/stage=1/ball2" color="#d55e00"/>
              <curve name="/relevance/stage=1/ball3" color="#009e73"/>
            </plot>
          </DockArea>
          <DockArea name="Relevance at stage 2">
            <plot mode="TimeSeries" style="Lines" flip_x="false" flip_y="false">
              <limitY min="0" max="1"/>
              <curve name="/relevance/stage=2/ball1" color="#0072b2"/>
              <curve name="/relevance/stage=2/ball2" color="#d55e00"/>
              <curve name="/relevance/stage=2/ball3" color="#009e73"/>
            </plot>
          </DockArea>
          <DockArea name="Relevance at stage 3">
            <plot mode="TimeSeries" style="Lines" flip_x="false" flip_y="false">
              <limitY min="0" max="1"/>
              <curve name="/relevance/stage=3/ball1" color="#0072b2"/>
              <curve name="/relevance/stage=3/ball2" color="#d55e00"/>
              <curve name="/relevance/stage=3/ball3" color="#009e73"/>
            </plot>
          </DockArea>
        </DockSplitter>
      </Container>
    </Tab>
    <currentTabIndex index="0"/>
  </tabbed_widget>
  <use_relative_time_offset enabled="1"/>
  <streaming_buffer_size value="120"/>
  <Plugins>
    <plugin ID="ROS2 Topic Subscriber">
      <use_header_stamp value="false"/>
      <discard_large_arrays value="false"/>
      <max_array_size value="500"/>
      <boolean_strings_to_number value="true"/>
      <remove_suffix_from_strings value="false"/>
      <selected_topics value="/observation;/relevance"/>
    </plugin>
  </Plugins>
  <previouslyLoaded_Streamer name="ROS2 Topic Subscriber"/>
</root>
