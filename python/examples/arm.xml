<mujoco model="arm">
  <!-- A four-joint arm with a gripper and a wrist camera, among loose objects. -->
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>

  <asset>
    <mesh name="pedestal" builtin="cone" params="24 0.7" scale=".09 .09 .04"/>
    <mesh name="link" builtin="supersphere" params="24 0.4 0.3" scale=".032 .026 .15"/>
    <mesh name="ring" builtin="supertorus" params="24 0.35 1 1" scale=".055 .055 .055"/>
    <mesh name="finger" scale=".01 .01 .01"
          vertex="-1.5 -.6 0  1.5 -.6 0  1.5 .6 0  -1.5 .6 0  -.7 -.6 7  .7 -.6 7  .7 0 7  -.7 0 7"/>
    <material name="paint" rgba=".95 .45 .1 1"/>
    <material name="steel" rgba=".25 .27 .3 1"/>
  </asset>

  <default>
    <joint damping="2" armature=".05"/>
    <position kp="150" inheritrange="1"/>
    <default class="arm">
      <geom material="steel" contype="2" conaffinity="1"/>
    </default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="1.5 1.5 .1" rgba=".5 .53 .57 1"/>
    <camera name="front" pos=".98 -.68 .74" xyaxes=".66 .75 0 -.33 .29 .9" fovy="44"/>

    <geom name="pedestal" class="arm" type="mesh" mesh="pedestal" pos="0 0 .04" contype="0" conaffinity="0"/>
    <body name="turret" pos="0 0 .12" childclass="arm">
      <joint name="turn" axis="0 0 1" range="-.8 .8"/>
      <geom type="cylinder" size=".05 .04"/>
      <body name="upper_arm" pos="0 0 .04">
        <joint name="shoulder" axis="0 1 0" range="0 .5"/>
        <geom type="capsule" fromto="0 -.03 0 0 .03 0" size=".042"/>
        <geom type="mesh" mesh="link" pos="0 0 .15" material="paint"/>
        <body name="forearm" pos="0 0 .3">
          <joint name="elbow" axis="0 1 0" range="1.25 1.6"/>
          <geom type="cylinder" fromto="0 -.04 0 0 .04 0" size=".038"/>
          <geom type="mesh" mesh="link" pos="0 0 .15" material="paint"/>
          <body name="hand" pos="0 0 .3">
            <joint name="wrist" axis="0 1 0" range="1.1 1.4"/>
            <geom type="sphere" size=".036"/>
            <geom type="box" size=".018 .05 .012" pos="0 0 .04"/>
            <geom type="mesh" mesh="finger" pos="0 .035 .05" rgba=".9 .9 .9 1"/>
            <geom type="mesh" mesh="finger" pos="0 -.035 .05" euler="0 0 3.14159" rgba=".9 .9 .9 1"/>
            <camera name="wrist" pos="-.055 0 .01" xyaxes="0 -1 0 -.96 0 .28" fovy="75"/>
          </body>
        </body>
      </body>
    </body>

    <body name="cube" pos=".36 .1 .05">
      <freejoint/>
      <geom type="box" size=".035 .035 .035" rgba=".8 .15 .15 1"/>
    </body>
    <body name="ring" pos=".42 -.1 .08">
      <freejoint/>
      <geom type="mesh" mesh="ring" rgba=".95 .8 .15 1"/>
    </body>
    <body name="egg" pos=".24 -.16 .06">
      <freejoint/>
      <geom type="ellipsoid" size=".05 .035 .03" rgba=".2 .65 .3 1"/>
    </body>
    <body name="can" pos=".5 .2 .07">
      <freejoint/>
      <geom type="cylinder" size=".032 .05" rgba=".2 .4 .85 1"/>
    </body>
  </worldbody>

  <actuator>
    <position joint="turn"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
    <position joint="wrist"/>
  </actuator>
</mujoco>
