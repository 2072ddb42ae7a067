// A small fabric and a small machine, as ibnetdiscover and lstopo would write them.
#pragma once

#include <string>

namespace rdmascope::listings {

// n1 and n2 on one leaf, and n3 on another, under one spine.
inline const std::string fabric = R"listing(# Topology file
switchguid=0xa1(a1)
Switch	36 "S-00000000000000a1"		# "MF0;leaf1:SB7800/U1" enhanced port 0 lid 11 lmc 0
[1]	"H-0000000000000001"[1](1) 		# "n1 mlx5_0" lid 1 4xEDR
[2]	"H-0000000000000002"[1](2) 		# "n2 HCA-1" lid 2 4xEDR
[35]	"S-00000000000000b1"[1]		# "spine" lid 21 4xEDR

Switch	36 "S-00000000000000a2"		# "MF0;leaf2:SB7800/U1" enhanced port 0 lid 12 lmc 0
[1]	"H-0000000000000003"[1](3) 		# "MT4115 ConnectX4   Mellanox Technologies" lid 3 1xSDR
[35]	"S-00000000000000b1"[2]		# "spine" lid 21 4xEDR

Switch	36 "S-00000000000000b1"		# "spine" base port 0 lid 21 lmc 0
[1]	"S-00000000000000a1"[35]		# "MF0;leaf1:SB7800/U1" lid 11 4xEDR
[2]	"S-00000000000000a2"[35]		# "MF0;leaf2:SB7800/U1" lid 12 4xEDR

Ca	1 "H-0000000000000001"		# "n1 mlx5_0"
[1](1) 	"S-00000000000000a1"[1]		# lid 1 lmc 0 "MF0;leaf1:SB7800/U1" lid 11 4xEDR
)listing";

inline const std::string ports =
    R"(CA 1 1 0x0000000000000001 4x EDR - SW 11 1 0x00000000000000a1 ( 'n1 mlx5_0' - 'leaf1' )
SW 11 1 0x00000000000000a1 4x EDR - CA 1 1 0x0000000000000001 ( 'leaf1' - 'n1 mlx5_0' )
SW 11 2 0x00000000000000a1 4x EDR - CA 2 1 0x0000000000000002 ( 'leaf1' - 'n2 HCA-1' )
SW 11 3 0x00000000000000a1 4x ???                             'leaf1'
)";

inline const std::string machine = R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
<object type="Machine" os_index="0" cpuset="0x3" complete_cpuset="0x3" allowed_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" allowed_nodeset="0x1" gp_index="1">
<info name="HostName" value="n1"/>
<object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="2" local_memory="1073741824"/>
<object type="Core" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" gp_index="3">
<object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="4"/>
<object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="5"/>
</object>
<object type="Bridge" gp_index="6" bridge_type="0-1" depth="0" bridge_pci="0000:[00-01]">
<object type="PCIDev" gp_index="7" pci_busid="0000:00:02.0" pci_type="0207 [15b3:1017] [15b3:0001] 00" pci_link_speed="16.0">
<object type="OSDev" gp_index="8" name="mlx5_0" osdev_type="3">
<info name="Port1State" value="4"/>
<info name="Port1LID" value="0x2f"/>
</object>
</object>
</object>
</object>
</topology>
)";

} // namespace rdmascope::listings
