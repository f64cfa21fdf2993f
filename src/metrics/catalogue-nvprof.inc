/* nvprof's metrics, in nvprof's units. Each row has the name, the unit, the label that nvprof
 * prints, the formula and a near alternative. The labels are output that scripts read, so they are
 * not translated.
 *
 * NVIDIA's own mapping is for Volta, and keeps Perfworks' units. Here sectors and wavefronts become
 * bytes, figures per scheduler become figures per SM, and utilisations become levels. */
NVPROF ("achieved_occupancy", "ratio", "Achieved Occupancy", "sm__warps_active" ACTIVE " / 100",
    NULL)
NVPROF ("atomic_transactions_per_request", "ratio", "Atomic Transactions Per Request",
    "(l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum) / "
    "(l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum + "
    "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum)", NULL)
NVPROF ("atomic_transactions", "count", "Atomic Transactions",
    "l1tex__t_set_accesses_pipe_lsu_mem_global_op_atom.sum + "
    "l1tex__t_set_accesses_pipe_lsu_mem_global_op_red.sum", NULL)
/* Not Perfworks' own ratio, which is 0% for a kernel without branches. */
NVPROF ("branch_efficiency", "%", "Branch Efficiency",
    "100 - 100 * smsp__sass_branch_targets_threads_divergent.sum / smsp__sass_branch_targets.sum",
    NULL)
NVPROF ("cf_executed", "count", "Executed Control-Flow Instructions",
    "smsp__inst_executed_pipe_cbu.sum + smsp__inst_executed_pipe_adu.sum", NULL)
NVPROF ("cf_fu_utilization", "level", "Control-Flow Function Unit Utilization",
    "level(smsp__inst_executed_pipe_cbu" ACTIVE ")", NULL)
NVPROF ("cf_issued", "count", "Issued Control-Flow Instructions", NULL, "cf_executed")
NVPROF ("double_precision_fu_utilization", "level", "Double-Precision Function Unit Utilization",
    "level(smsp__inst_executed_pipe_fp64" ACTIVE ")", NULL)
NVPROF ("dram_read_bytes", "B", "Total bytes read from DRAM to L2 cache",
    "dram__bytes_read.sum | dram__bytes_op_read.sum", NULL)
NVPROF ("dram_read_throughput", "B/s", "Device Memory Read Throughput",
    "dram__bytes_read.sum.per_second | dram__bytes_op_read.sum.per_second", NULL)
NVPROF ("dram_read_transactions", "count", "Device Memory Read Transactions",
    "dram__sectors_read.sum | dram__sectors_op_read.sum", NULL)
NVPROF ("dram_utilization", "level", "Device Memory Utilization",
    "level(dram__throughput" ELAPSED ")", NULL)
NVPROF ("dram_write_bytes", "B", "Total bytes written from L2 cache to DRAM",
    "dram__bytes_write.sum | dram__bytes_op_write.sum", NULL)
NVPROF ("dram_write_throughput", "B/s", "Device Memory Write Throughput",
    "dram__bytes_write.sum.per_second | dram__bytes_op_write.sum.per_second", NULL)
NVPROF ("dram_write_transactions", "count", "Device Memory Write Transactions",
    "dram__sectors_write.sum | dram__sectors_op_write.sum", NULL)
NVPROF ("ecc_throughput", "B/s", "ECC Throughput", NULL, "dram_read_throughput")
NVPROF ("ecc_transactions", "count", "ECC Transactions", NULL, "dram_read_transactions")
NVPROF ("eligible_warps_per_cycle", "ratio", "Eligible Warps Per Active Cycle",
    "4 * smsp__warps_eligible.avg.per_cycle_active", NULL)
NVPROF ("flop_count_dp_add", "count", "Floating Point Operations(Double Precision Add)",
    "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum", NULL)
NVPROF ("flop_count_dp_fma", "count", "Floating Point Operations(Double Precision FMA)",
    "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", NULL)
NVPROF ("flop_count_dp_mul", "count", "Floating Point Operations(Double Precision Mul)",
    "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum", NULL)
NVPROF ("flop_count_dp", "count", "Floating Point Operations(Double Precision)",
    "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum + "
    "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum + "
    "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum * 2", NULL)
NVPROF ("flop_count_hp_add", "count", "Floating Point Operations(Half Precision Add)",
    "smsp__sass_thread_inst_executed_op_hadd_pred_on.sum", NULL)
NVPROF ("flop_count_hp_fma", "count", "Floating Point Operations(Half Precision FMA)",
    "smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", NULL)
NVPROF ("flop_count_hp_mul", "count", "Floating Point Operation(Half Precision Mul)",
    "smsp__sass_thread_inst_executed_op_hmul_pred_on.sum", NULL)
NVPROF ("flop_count_hp", "count", "Floating Point Operations(Half Precision)",
    "smsp__sass_thread_inst_executed_op_hadd_pred_on.sum + "
    "smsp__sass_thread_inst_executed_op_hmul_pred_on.sum + "
    "smsp__sass_thread_inst_executed_op_hfma_pred_on.sum * 2", NULL)
NVPROF ("flop_count_sp_add", "count", "Floating Point Operations(Single Precision Add)",
    "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", NULL)
NVPROF ("flop_count_sp_fma", "count", "Floating Point Operations(Single Precision FMA)",
    "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", NULL)
NVPROF ("flop_count_sp_mul", "count", "Floating Point Operation(Single Precision Mul)",
    "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", NULL)
NVPROF ("flop_count_sp_special", "count", "Floating Point Operations(Single Precision Special)",
    NULL, "special_fu_utilization")
NVPROF ("flop_count_sp", "count", "Floating Point Operations(Single Precision)",
    "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum + "
    "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum + "
    "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum * 2", NULL)
NVPROF ("flop_dp_efficiency", "%", "FLOP Efficiency(Peak Double)",
    "smsp__sass_thread_inst_executed_ops_dadd_dmul_dfma_pred_on" ELAPSED, NULL)
NVPROF ("flop_hp_efficiency", "%", "FLOP Efficiency(Peak Half)",
    "smsp__sass_thread_inst_executed_ops_hadd_hmul_hfma_pred_on" ELAPSED, NULL)
NVPROF ("flop_sp_efficiency", "%", "FLOP Efficiency(Peak Single)",
    "smsp__sass_thread_inst_executed_ops_fadd_fmul_ffma_pred_on" ELAPSED, NULL)
NVPROF ("gld_efficiency", "%", "Global Memory Load Efficiency",
    "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", NULL)
NVPROF ("gld_requested_throughput", "B/s", "Requested Global Load Throughput",
    "smsp__sass_data_bytes_mem_global_op_ld.sum.per_second", NULL)
NVPROF ("gld_throughput", "B/s", "Global Load Throughput",
    "l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum.per_second", NULL)
NVPROF ("gld_transactions_per_request", "ratio", "Global Load Transactions Per Request",
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio", NULL)
NVPROF ("gld_transactions", "count", "Global Load Transactions",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", NULL)
NVPROF ("global_atomic_requests", "count",
    "Total number of global atomic requests from Multiprocessor",
    "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum", NULL)
NVPROF ("global_hit_rate", "%", "Global Hit Rate in unified l1/tex",
    "100 * (l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st_lookup_hit.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_red_lookup_hit.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_atom_lookup_hit.sum) / "
    "(l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum)", NULL)
NVPROF ("global_load_requests", "count",
    "Total number of global load requests from Multiprocessor",
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", NULL)
NVPROF ("global_reduction_requests", "count",
    "Total number of global reduction requests from Multiprocessor",
    "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum", NULL)
NVPROF ("global_store_requests", "count",
    "Total number of global store requests from Multiprocessor",
    "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", NULL)
NVPROF ("gst_efficiency", "%", "Global Memory Store Efficiency",
    "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct", NULL)
NVPROF ("gst_requested_throughput", "B/s", "Requested Global Store Throughput",
    "smsp__sass_data_bytes_mem_global_op_st.sum.per_second", NULL)
NVPROF ("gst_throughput", "B/s", "Global Store Throughput",
    "l1tex__t_bytes_pipe_lsu_mem_global_op_st.sum.per_second", NULL)
NVPROF ("gst_transactions_per_request", "ratio", "Global Store Transactions Per Request",
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio", NULL)
NVPROF ("gst_transactions", "count", "Global Store Transactions",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", NULL)
NVPROF ("half_precision_fu_utilization", "level", "Half-Precision Function Unit Utilization",
    "level(smsp__inst_executed_pipe_fp16" ACTIVE ") | "
    "level(smsp__inst_executed_pipe_fma_type_fp16" ACTIVE ")", NULL)
NVPROF ("inst_bit_convert", "count", "Bit-Convert Instructions",
    "smsp__sass_thread_inst_executed_op_conversion_pred_on.sum", NULL)
NVPROF ("inst_compute_ld_st", "count", "Load/Store Instructions",
    "smsp__sass_thread_inst_executed_op_memory_pred_on.sum", NULL)
NVPROF ("inst_control", "count", "Control-Flow Instructions",
    "smsp__sass_thread_inst_executed_op_control_pred_on.sum", NULL)
NVPROF ("inst_executed_global_atomics", "count",
    "Warp level instructions for global atom and atom cas",
    "smsp__sass_inst_executed_op_global_atom.sum", NULL)
NVPROF ("inst_executed_global_loads", "count", "Warp level instructions for global loads",
    "smsp__inst_executed_op_global_ld.sum", NULL)
NVPROF ("inst_executed_global_reductions", "count",
    "Warp level instructions for global reductions", "smsp__inst_executed_op_global_red.sum", NULL)
NVPROF ("inst_executed_global_stores", "count", "Warp level instructions for global stores",
    "smsp__inst_executed_op_global_st.sum", NULL)
NVPROF ("inst_executed_local_loads", "count", "Warp level instructions for local loads",
    "smsp__inst_executed_op_local_ld.sum", NULL)
NVPROF ("inst_executed_local_stores", "count", "Warp level instructions for local stores",
    "smsp__inst_executed_op_local_st.sum", NULL)
NVPROF ("inst_executed_shared_atomics", "count",
    "Warp level shared instructions for atom and atom CAS",
    "smsp__inst_executed_op_shared_atom.sum", NULL)
NVPROF ("inst_executed_shared_loads", "count", "Warp level instructions for shared loads",
    "smsp__inst_executed_op_shared_ld.sum", NULL)
NVPROF ("inst_executed_shared_stores", "count", "Warp level instructions for shared stores",
    "smsp__inst_executed_op_shared_st.sum", NULL)
NVPROF ("inst_executed_surface_atomics", "count",
    "Warp level instructions for surface atom and atom cas",
    "smsp__inst_executed_op_surface_atom.sum", NULL)
NVPROF ("inst_executed_surface_loads", "count", "Warp level instructions for surface loads",
    "smsp__inst_executed_op_surface_ld.sum", NULL)
NVPROF ("inst_executed_surface_reductions", "count",
    "Warp level instructions for surface reductions", "smsp__inst_executed_op_surface_red.sum",
    NULL)
NVPROF ("inst_executed_surface_stores", "count", "Warp level instructions for surface stores",
    "smsp__inst_executed_op_surface_st.sum", NULL)
NVPROF ("inst_executed_tex_ops", "count", "Warp level instructions for texture",
    "smsp__inst_executed_op_texture.sum", NULL)
NVPROF ("inst_executed", "count", "Instructions Executed", "smsp__inst_executed.sum", NULL)
NVPROF ("inst_fp_16", "count", "HP Instructions(Half)",
    "smsp__sass_thread_inst_executed_op_fp16_pred_on.sum", NULL)
NVPROF ("inst_fp_32", "count", "FP Instructions(Single)",
    "smsp__sass_thread_inst_executed_op_fp32_pred_on.sum", NULL)
NVPROF ("inst_fp_64", "count", "FP Instructions(Double)",
    "smsp__sass_thread_inst_executed_op_fp64_pred_on.sum", NULL)
NVPROF ("inst_integer", "count", "Integer Instructions",
    "smsp__sass_thread_inst_executed_op_integer_pred_on.sum", NULL)
NVPROF ("inst_inter_thread_communication", "count", "Inter-Thread Instructions",
    "smsp__sass_thread_inst_executed_op_inter_thread_communication_pred_on.sum", NULL)
NVPROF ("inst_issued", "count", "Instructions Issued", "smsp__inst_issued.sum", NULL)
NVPROF ("inst_misc", "count", "Misc Instructions",
    "smsp__sass_thread_inst_executed_op_misc_pred_on.sum", NULL)
NVPROF ("inst_per_warp", "ratio", "Instructions per warp",
    "smsp__average_inst_executed_per_warp.ratio", NULL)
NVPROF ("inst_replay_overhead", "ratio", "Instruction Replay Overhead",
    "(smsp__inst_issued.sum - smsp__inst_executed.sum) / smsp__inst_executed.sum", NULL)
NVPROF ("ipc", "ratio", "Executed IPC", "sm__inst_executed.avg.per_cycle_active", NULL)
NVPROF ("issue_slot_utilization", "%", "Issue Slot Utilization", "smsp__issue_active" ACTIVE, NULL)
NVPROF ("issue_slots", "count", "Issue Slots", "smsp__inst_issued.sum", NULL)
NVPROF ("issued_ipc", "ratio", "Issued IPC", "sm__inst_issued.avg.per_cycle_active", NULL)
NVPROF ("l2_atomic_throughput", "B/s", "L2 Throughput (Atomic requests)",
    "32 * 2 * (lts__t_sectors_op_atom.sum.per_second + lts__t_sectors_op_red.sum.per_second)",
    NULL)
NVPROF ("l2_atomic_transactions", "count", "L2 Transactions (Atomic requests)",
    "2 * (lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum)", NULL)
NVPROF ("l2_global_atomic_store_bytes", "B", "Bytes written to L2 from L1 for global atomics",
    "lts__t_bytes_equiv_l1sectormiss_pipe_lsu_mem_global_op_atom.sum | "
    "32 * l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum", NULL)
NVPROF ("l2_global_load_bytes", "B", "Bytes read from L2 for misses in L1 for global loads",
    "lts__t_bytes_equiv_l1sectormiss_pipe_lsu_mem_global_op_ld.sum | "
    "32 * l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum", NULL)
NVPROF ("l2_global_reduction_bytes", "B", "L2 Global Reduction Bytes", NULL,
    "global_reduction_requests")
NVPROF ("l2_local_global_store_bytes", "B",
    "Bytes written to L2 from L1 for local and global stores",
    "lts__t_bytes_equiv_l1sectormiss_pipe_lsu_mem_local_op_st.sum + "
    "lts__t_bytes_equiv_l1sectormiss_pipe_lsu_mem_global_op_st.sum | "
    "32 * (l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st_lookup_miss.sum)", NULL)
NVPROF ("l2_local_load_bytes", "B", "Bytes read from L2 for misses in L1 for local loads",
    "lts__t_bytes_equiv_l1sectormiss_pipe_lsu_mem_local_op_ld.sum | "
    "32 * l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_miss.sum", NULL)
NVPROF ("l2_read_throughput", "B/s", "L2 Throughput (Reads)",
    "32 * (lts__t_sectors_op_read.sum.per_second + lts__t_sectors_op_atom.sum.per_second + "
    "lts__t_sectors_op_red.sum.per_second)", NULL)
NVPROF ("l2_read_transactions", "count", "L2 Read Transactions",
    "lts__t_sectors_op_read.sum + lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum", NULL)
NVPROF ("l2_surface_atomic_store_bytes", "B", "L2 Surface Atomic Store Bytes", NULL,
    "surface_atomic_requests")
NVPROF ("l2_surface_load_bytes", "B", "Bytes read from L2 for misses in L1 for surface loads",
    "lts__t_bytes_equiv_l1sectormiss_pipe_tex_mem_surface_op_ld.sum | "
    "32 * l1tex__t_sectors_pipe_tex_mem_surface_op_ld_lookup_miss.sum", NULL)
NVPROF ("l2_surface_reduction_bytes", "B", "L2 Surface Reduction Bytes", NULL,
    "surface_reduction_requests")
NVPROF ("l2_surface_store_bytes", "B", "Bytes read from L2 for misses in L1 for surface stores",
    "lts__t_bytes_equiv_l1sectormiss_pipe_tex_mem_surface_op_st.sum | "
    "32 * l1tex__t_sectors_pipe_tex_mem_surface_op_st.sum", NULL)
/* Not Perfworks' own hit rates, which count the traffic of all units, and can pass 100%. */
NVPROF ("l2_tex_hit_rate", "%", "L2 Cache Hit Rate",
    "100 * lts__t_sectors_srcunit_tex_lookup_hit.sum / "
    "(lts__t_sectors_srcunit_tex_lookup_hit.sum + "
    "lts__t_sectors_srcunit_tex_lookup_miss.sum)", NULL)
NVPROF ("l2_tex_read_hit_rate", "%", "L2 Hit Rate (Texture Reads)",
    "100 * lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum / "
    "(lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum + "
    "lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum)", NULL)
NVPROF ("l2_tex_read_throughput", "B/s", "L2 Throughput (Texture Reads)",
    "32 * lts__t_sectors_srcunit_tex_op_read.sum.per_second", NULL)
NVPROF ("l2_tex_read_transactions", "count", "L2 Transactions (Texture Reads)",
    "lts__t_sectors_srcunit_tex_op_read.sum", NULL)
NVPROF ("l2_tex_write_hit_rate", "%", "L2 Hit Rate (Texture Writes)",
    "100 * lts__t_sectors_srcunit_tex_op_write_lookup_hit.sum / "
    "(lts__t_sectors_srcunit_tex_op_write_lookup_hit.sum + "
    "lts__t_sectors_srcunit_tex_op_write_lookup_miss.sum)", NULL)
NVPROF ("l2_tex_write_throughput", "B/s", "L2 Throughput (Texture Writes)",
    "32 * lts__t_sectors_srcunit_tex_op_write.sum.per_second", NULL)
NVPROF ("l2_tex_write_transactions", "count", "L2 Transactions (Texture Writes)",
    "lts__t_sectors_srcunit_tex_op_write.sum", NULL)
NVPROF ("l2_utilization", "level", "L2 Cache Utilization", "level(lts__t_sectors" ELAPSED ")",
    NULL)
NVPROF ("l2_write_throughput", "B/s", "L2 Throughput (Writes)",
    "32 * (lts__t_sectors_op_write.sum.per_second + lts__t_sectors_op_atom.sum.per_second + "
    "lts__t_sectors_op_red.sum.per_second)", NULL)
NVPROF ("l2_write_transactions", "count", "L2 Write Transactions",
    "lts__t_sectors_op_write.sum + lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum", NULL)
NVPROF ("ldst_executed", "count", "Executed Load/Store Instructions",
    "smsp__inst_executed_pipe_lsu.sum", NULL)
NVPROF ("ldst_fu_utilization", "level", "Load/Store Function Unit Utilization",
    "level(smsp__inst_executed_pipe_lsu" ACTIVE ")", NULL)
NVPROF ("ldst_issued", "count", "Issued Load/Store Instructions", NULL, "ldst_executed")
NVPROF ("local_hit_rate", "%", "Local Hit Rate",
    "100 * (l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_hit.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st_lookup_hit.sum) / "
    "(l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum)", NULL)
NVPROF ("local_load_requests", "count", "Total number of local load requests from Multiprocessor",
    "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", NULL)
NVPROF ("local_load_throughput", "B/s", "Local Memory Load Throughput",
    "l1tex__t_bytes_pipe_lsu_mem_local_op_ld.sum.per_second", NULL)
NVPROF ("local_load_transactions_per_request", "ratio",
    "Local Memory Load Transactions Per Request",
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_local_op_ld.ratio", NULL)
NVPROF ("local_load_transactions", "count", "Local Load Transactions",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", NULL)
NVPROF ("local_memory_overhead", "%", "Local Memory Overhead", NULL, "local_load_transactions")
NVPROF ("local_store_requests", "count",
    "Total number of local store requests from Multiprocessor",
    "l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", NULL)
NVPROF ("local_store_throughput", "B/s", "Local Memory Store Throughput",
    "l1tex__t_bytes_pipe_lsu_mem_local_op_st.sum.per_second", NULL)
NVPROF ("local_store_transactions_per_request", "ratio",
    "Local Memory Store Transactions Per Request",
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_local_op_st.ratio", NULL)
NVPROF ("local_store_transactions", "count", "Local Store Transactions",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", NULL)
NVPROF ("nvlink_data_receive_efficiency", "%", "NVLink Data Receive Efficiency", NULL,
    "nvlink_total_data_received")
NVPROF ("nvlink_data_transmission_efficiency", "%", "NVLink Data Transmission Efficiency", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("nvlink_overhead_data_received", "%", "NVLink Overhead Data Received",
    "(nvlrx__bytes_data_protocol.sum / nvlrx__bytes.sum) * 100", "pcie_total_data_received")
NVPROF ("nvlink_overhead_data_transmitted", "%", "NVLink Overhead Data Transmitted",
    "(nvltx__bytes_data_protocol.sum / nvltx__bytes.sum) * 100", "pcie_total_data_transmitted")
NVPROF ("nvlink_receive_throughput", "B/s", "NVLink Receive Throughput",
    "nvlrx__bytes.sum.per_second", "pcie_total_data_received")
NVPROF ("nvlink_total_data_received", "B", "NVLink Total Data Received", "nvlrx__bytes.sum",
    "pcie_total_data_received")
NVPROF ("nvlink_total_data_transmitted", "B", "NVLink Total Data Transmitted", "nvltx__bytes.sum",
    "pcie_total_data_transmitted")
NVPROF ("nvlink_total_nratom_data_transmitted", "B", "NVLink Total Nratom Data Transmitted", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("nvlink_total_ratom_data_transmitted", "B", "NVLink Total Ratom Data Transmitted", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("nvlink_total_response_data_received", "B", "NVLink Total Response Data Received", NULL,
    "nvlink_total_data_received")
NVPROF ("nvlink_total_write_data_transmitted", "B", "NVLink Total Write Data Transmitted", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("nvlink_transmit_throughput", "B/s", "NVLink Transmit Throughput",
    "nvltx__bytes.sum.per_second", "pcie_total_data_transmitted")
NVPROF ("nvlink_user_data_received", "B", "NVLink User Data Received",
    "nvlrx__bytes_data_user.sum", "pcie_total_data_received")
NVPROF ("nvlink_user_data_transmitted", "B", "NVLink User Data Transmitted",
    "nvltx__bytes_data_user.sum", "pcie_total_data_transmitted")
NVPROF ("nvlink_user_nratom_data_transmitted", "B", "NVLink User Nratom Data Transmitted", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("nvlink_user_ratom_data_transmitted", "B", "NVLink User Ratom Data Transmitted", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("nvlink_user_response_data_received", "B", "NVLink User Response Data Received", NULL,
    "nvlink_total_data_received")
NVPROF ("nvlink_user_write_data_transmitted", "B", "NVLink User Write Data Transmitted", NULL,
    "nvlink_total_data_transmitted")
NVPROF ("pcie_total_data_received", "B", "PCIe Total Data Received", "pcie__read_bytes.sum", NULL)
NVPROF ("pcie_total_data_transmitted", "B", "PCIe Total Data Transmitted", "pcie__write_bytes.sum",
    NULL)
NVPROF ("shared_efficiency", "%", "Shared Memory Efficiency",
    "smsp__sass_average_data_bytes_per_wavefront_mem_shared.pct", NULL)
NVPROF ("shared_load_throughput", "B/s", "Shared Memory Load Throughput",
    "128 * l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum.per_second", NULL)
NVPROF ("shared_load_transactions_per_request", "ratio",
    "Shared Memory Load Transactions Per Request",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum / "
    "smsp__inst_executed_op_shared_ld.sum", NULL)
NVPROF ("shared_load_transactions", "count", "Shared Load Transactions",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", NULL)
NVPROF ("shared_store_throughput", "B/s", "Shared Memory Store Throughput",
    "128 * l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum.per_second", NULL)
NVPROF ("shared_store_transactions_per_request", "ratio",
    "Shared Memory Store Transactions Per Request",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum / "
    "smsp__inst_executed_op_shared_st.sum", NULL)
NVPROF ("shared_store_transactions", "count", "Shared Store Transactions",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", NULL)
NVPROF ("shared_utilization", "level", "Shared Memory Utilization",
    "level(l1tex__data_pipe_lsu_wavefronts_mem_shared" ELAPSED ")", NULL)
NVPROF ("single_precision_fu_utilization", "level", "Single-Precision Function Unit Utilization",
    "level(smsp__pipe_fma_cycles_active" ACTIVE ")", NULL)
NVPROF ("sm_efficiency", "%", "Multiprocessor Activity", "sm__cycles_active" ELAPSED, NULL)
NVPROF ("sm_tex_utilization", "level", "Multiprocessor to Unified Cache Utilization",
    "level(l1tex__texin_sm2tex_req_cycles_active" ELAPSED ")", NULL)
NVPROF ("special_fu_utilization", "level", "Special Function Unit Utilization",
    "level(smsp__inst_executed_pipe_xu" ACTIVE ")", NULL)
NVPROF ("stall_constant_memory_dependency", "%", "Issue Stall Reasons (Immediate constant)",
    "smsp__warp_issue_stalled_imc_miss_per_warp_active.pct", "stall_exec_dependency")
NVPROF ("stall_exec_dependency", "%", "Issue Stall Reasons (Execution Dependency)",
    "smsp__warp_issue_stalled_short_scoreboard_per_warp_active.pct + "
    "smsp__warp_issue_stalled_wait_per_warp_active.pct", NULL)
NVPROF ("stall_inst_fetch", "%", "Issue Stall Reasons (Instructions Fetch)",
    "smsp__warp_issue_stalled_no_instruction_per_warp_active.pct", NULL)
NVPROF ("stall_memory_dependency", "%", "Issue Stall Reasons (Data Request)",
    "smsp__warp_issue_stalled_long_scoreboard_per_warp_active.pct", NULL)
NVPROF ("stall_memory_throttle", "%", "Issue Stall Reasons (Memory Throttle)",
    "smsp__warp_issue_stalled_drain_per_warp_active.pct + "
    "smsp__warp_issue_stalled_lg_throttle_per_warp_active.pct", NULL)
NVPROF ("stall_not_selected", "%", "Issue Stall Reasons (Not Selected)",
    "smsp__warp_issue_stalled_not_selected_per_warp_active.pct", NULL)
NVPROF ("stall_other", "%", "Issue Stall Reasons (Other)",
    "smsp__warp_issue_stalled_dispatch_stall_per_warp_active.pct + "
    "smsp__warp_issue_stalled_misc_per_warp_active.pct", NULL)
NVPROF ("stall_pipe_busy", "%", "Issue Stall Reasons (Pipe Busy)",
    "smsp__warp_issue_stalled_math_pipe_throttle_per_warp_active.pct + "
    "smsp__warp_issue_stalled_mio_throttle_per_warp_active.pct", NULL)
NVPROF ("stall_sleeping", "%", "Issue Stall Reasons (Sleeping)",
    "smsp__warp_issue_stalled_sleeping_per_warp_active.pct", NULL)
NVPROF ("stall_sync", "%", "Issue Stall Reasons (Synchronization)",
    "smsp__warp_issue_stalled_barrier_per_warp_active.pct + "
    "smsp__warp_issue_stalled_membar_per_warp_active.pct", NULL)
NVPROF ("stall_texture", "%", "Issue Stall Reasons (Texture)",
    "smsp__warp_issue_stalled_tex_throttle_per_warp_active.pct", NULL)
NVPROF ("surface_atomic_requests", "count",
    "Total number of surface atomic requests from Multiprocessor",
    "l1tex__t_requests_pipe_tex_mem_surface_op_atom.sum", NULL)
NVPROF ("surface_load_requests", "count",
    "Total number of surface load requests from Multiprocessor",
    "l1tex__t_requests_pipe_tex_mem_surface_op_ld.sum", NULL)
NVPROF ("surface_reduction_requests", "count",
    "Total number of surface reduction requests from Multiprocessor",
    "l1tex__t_requests_pipe_tex_mem_surface_op_red.sum", NULL)
NVPROF ("surface_store_requests", "count",
    "Total number of surface store requests from Multiprocessor",
    "l1tex__t_requests_pipe_tex_mem_surface_op_st.sum", NULL)
NVPROF ("sysmem_read_bytes", "B", "System Memory Read Bytes",
    "32 * lts__t_sectors_aperture_sysmem_op_read.sum | "
    "32 * syslts__t_sectors_aperture_sysmem_op_read.sum", NULL)
NVPROF ("sysmem_read_throughput", "B/s", "System Memory Read Throughput",
    "32 * lts__t_sectors_aperture_sysmem_op_read.sum.per_second | "
    "32 * syslts__t_sectors_aperture_sysmem_op_read.sum.per_second", NULL)
NVPROF ("sysmem_read_transactions", "count", "System Memory Read Transactions",
    "lts__t_sectors_aperture_sysmem_op_read.sum | syslts__t_sectors_aperture_sysmem_op_read.sum",
    NULL)
NVPROF ("sysmem_read_utilization", "level", "System Memory Read Utilization", NULL,
    "sysmem_read_throughput")
NVPROF ("sysmem_utilization", "level", "System Memory Utilization", NULL, "sysmem_read_throughput")
NVPROF ("sysmem_write_bytes", "B", "System Memory Write Bytes",
    "32 * lts__t_sectors_aperture_sysmem_op_write.sum | "
    "32 * syslts__t_sectors_aperture_sysmem_op_write.sum", NULL)
NVPROF ("sysmem_write_throughput", "B/s", "System Memory Write Throughput",
    "32 * lts__t_sectors_aperture_sysmem_op_write.sum.per_second | "
    "32 * syslts__t_sectors_aperture_sysmem_op_write.sum.per_second", NULL)
NVPROF ("sysmem_write_transactions", "count", "System Memory Write Transactions",
    "lts__t_sectors_aperture_sysmem_op_write.sum | "
    "syslts__t_sectors_aperture_sysmem_op_write.sum", NULL)
NVPROF ("sysmem_write_utilization", "level", "System Memory Write Utilization", NULL,
    "sysmem_write_throughput")
NVPROF ("tensor_int_fu_utilization", "level", "Tensor-Int Function Unit Utilization",
    "level(sm__pipe_tensor_op_imma_cycles_active" ACTIVE ") | "
    "level(sm__pipe_tensor_subpipe_imma_cycles_active" ACTIVE ")", NULL)
NVPROF ("tensor_precision_fu_utilization", "level", "Tensor-Precision Function Unit Utilization",
    "level(sm__pipe_tensor_cycles_active" ACTIVE ")", NULL)
NVPROF ("tensor_precision_int_utilization", "level", "Tensor-Int Function Unit Utilization",
    "level(sm__pipe_tensor_op_imma_cycles_active" ACTIVE ") | "
    "level(sm__pipe_tensor_subpipe_imma_cycles_active" ACTIVE ")", NULL)
NVPROF ("tex_cache_hit_rate", "%", "Unified Cache Hit Rate", "l1tex__t_sector_hit_rate.pct", NULL)
NVPROF ("tex_cache_throughput", "B/s", "Unified cache to Multiprocessor throughput",
    "l1tex__t_bytes.sum.per_second", NULL)
NVPROF ("tex_cache_transactions", "count", "Unified cache to Multiprocessor transactions",
    "l1tex__t_sectors.sum", NULL)
NVPROF ("tex_fu_utilization", "level", "Texture Function Unit Utilization",
    "level(smsp__inst_executed_pipe_tex" ACTIVE ")", NULL)
NVPROF ("tex_sm_tex_utilization", "level", "Texture Unit to Multiprocessor Utilization",
    "level(l1tex__f_tex2sm_cycles_active" ELAPSED ")", NULL)
NVPROF ("tex_sm_utilization", "level", "Unified Cache to Multiprocessor Utilization",
    "level(sm__mio2rf_writeback_active" ELAPSED ")", NULL)
NVPROF ("tex_utilization", "level", "Unified Cache Utilization",
    "level(l1tex__throughput" ACTIVE ")", NULL)
NVPROF ("texture_load_requests", "count",
    "Total number of texture Load requests from Multiprocessor",
    "l1tex__t_requests_pipe_tex_mem_texture.sum", NULL)
NVPROF ("unique_warps_launched", "count", "Unique Warps Launched", NULL, "warps_launched")
NVPROF ("warp_execution_efficiency", "%", "Warp Execution Efficiency",
    "100 * smsp__thread_inst_executed_per_inst_executed.ratio / 32", NULL)
NVPROF ("warp_nonpred_execution_efficiency", "%", "Warp Non-Predicated Execution Efficiency",
    "100 * smsp__thread_inst_executed_pred_on_per_inst_executed.ratio / 32", NULL)

/* These ended with Kepler, and textbooks still use them. L1 and the texture cache, which also served
 * non-coherent loads, have since become one, and only shared memory still shows its replays. */
NVPROF ("alu_fu_utilization", "level", "Arithmetic Function Unit Utilization", NULL,
    "single_precision_fu_utilization")
NVPROF ("atomic_replay_overhead", "ratio", "Atomic Replay Overhead", NULL,
    "atomic_transactions_per_request")
NVPROF ("atomic_throughput", "B/s", "Atomic Throughput", NULL, "l2_atomic_throughput")
NVPROF ("global_cache_replay_overhead", "ratio", "Global Memory Cache Replay Overhead", NULL,
    "global_hit_rate")
NVPROF ("global_replay_overhead", "ratio", "Global Memory Replay Overhead", NULL,
    "gld_transactions_per_request")
NVPROF ("ipc_instance", "ratio", "Executed IPC", NULL, "ipc")
NVPROF ("l1_cache_global_hit_rate", "%", "L1 Global Hit Rate",
    "100 * l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum / "
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", NULL)
NVPROF ("l1_cache_local_hit_rate", "%", "L1 Local Hit Rate",
    "100 * (l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_hit.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st_lookup_hit.sum) / "
    "(l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum + "
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum)", NULL)
NVPROF ("l1_shared_utilization", "level", "L1/Shared Memory Utilization", NULL, "tex_utilization")
NVPROF ("l2_l1_read_hit_rate", "%", "L2 Hit Rate (L1 Reads)",
    "100 * lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum / "
    "(lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum + "
    "lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum)", NULL)
NVPROF ("l2_l1_read_throughput", "B/s", "L2 Throughput (L1 Reads)",
    "32 * lts__t_sectors_srcunit_tex_op_read.sum.per_second", NULL)
NVPROF ("l2_l1_read_transactions", "count", "L2 Read Transactions (L1 read requests)",
    "lts__t_sectors_srcunit_tex_op_read.sum", NULL)
NVPROF ("l2_l1_write_throughput", "B/s", "L2 Throughput (L1 Writes)",
    "32 * lts__t_sectors_srcunit_tex_op_write.sum.per_second", NULL)
NVPROF ("l2_l1_write_transactions", "count", "L2 Write Transactions (L1 write requests)",
    "lts__t_sectors_srcunit_tex_op_write.sum", NULL)
NVPROF ("l2_texture_read_hit_rate", "%", "L2 Hit Rate (Texture Reads)", NULL,
    "l2_tex_read_hit_rate")
NVPROF ("l2_texture_read_throughput", "B/s", "L2 Throughput (Texture Reads)", NULL,
    "l2_tex_read_throughput")
NVPROF ("local_replay_overhead", "ratio", "Local Memory Cache Replay Overhead", NULL,
    "local_hit_rate")
NVPROF ("nc_cache_global_hit_rate", "%", "Non-Coherent Global Hit Rate", NULL, "global_hit_rate")
NVPROF ("nc_gld_efficiency", "%", "Non-Coherent Global Load Efficiency", NULL, "gld_efficiency")
NVPROF ("nc_gld_requested_throughput", "B/s", "Requested Non-Coherent Global Load Throughput", NULL,
    "gld_requested_throughput")
NVPROF ("nc_gld_throughput", "B/s", "Non-Coherent Global Memory Load Throughput", NULL,
    "gld_throughput")
NVPROF ("nc_l2_read_throughput", "B/s", "L2 Throughput (Non-Coherent Reads)", NULL,
    "l2_tex_read_throughput")
NVPROF ("nc_l2_read_transactions", "count", "L2 Non-Coherent Read Transactions", NULL,
    "l2_tex_read_transactions")
NVPROF ("shared_replay_overhead", "ratio", "Shared Memory Replay Overhead",
    "(l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum + "
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum) / smsp__inst_executed.sum", NULL)
NVPROF ("sm_efficiency_instance", "%", "Multiprocessor Activity", NULL, "sm_efficiency")
