<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on 127.0.0.1 alone, with neither multicast nor shared memory. `rrl run` uses it. -->
<profiles>
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <!-- Room for camera images. Linux grants no more than net.core.rmem_max. -->
      <receiveBufferSize>3407872</receiveBufferSize>
      <!-- The most processes that can find each other. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="loopback" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>loopback</transport_id></userTransports>
      <builtin>
        <!-- A unicast locator and a named peer turn multicast discovery off. -->
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
      <!-- Else Fast DDS 3 asks a peer for each type that it does not know yet, and may then never
           match that peer's topic. All our processes have their types built in. -->
      <propertiesPolicy><properties>
        <property><name>fastdds.type_propagation</name><value>registration_only</value></property>
      </properties></propertiesPolicy>
    </rtps>
  </participant>
</profiles>
