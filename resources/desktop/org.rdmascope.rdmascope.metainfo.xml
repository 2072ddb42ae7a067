<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.rdmascope.rdmascope</id>
  <name>rdmascope</name>
  <summary>Latency explorer for RDMA and MPI networks</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Name two or more nodes and press Run. rdmascope reaches them over SSH, measures latency and bandwidth
      with verbs, TCP and MPI, and shows the path that the bytes really took and what is wrong with it.
    </p>
  </description>
  <launchable type="desktop-id">rdmascope.desktop</launchable>
  <provides>
    <binary>rdmascope-gui</binary>
    <mediatype>application/x-rdmarun</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
