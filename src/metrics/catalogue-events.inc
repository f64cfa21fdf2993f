/* nvprof's events. Each row has the name, the description, the formula and a near alternative.
 * Perfworks does not split a unit into partitions, so each partition's event is the whole total. */
EVENT ("active_cycles", N_ ("Cycles in which an SM had a warp"), "sm__cycles_active.sum", NULL)
EVENT ("active_cycles_pm", N_ ("Cycles in which an SM had a warp"), "sm__cycles_active.sum", NULL)
EVENT ("active_cycles_sys", N_ ("Cycles in which the system unit was active"),
    "sys__cycles_active.sum", NULL)
EVENT ("active_warps", N_ ("Active warps, added up over all cycles"), "sm__warps_active.sum", NULL)
EVENT ("active_warps_pm", N_ ("Active warps, added up over all cycles"), "sm__warps_active.sum",
    NULL)
EVENT ("atom_count", N_ ("Atomic instructions other than compare-and-swap"),
    "smsp__inst_executed_op_generic_atom_dot_alu.sum", NULL)
EVENT ("elapsed_cycles_pm", N_ ("Cycles elapsed, added up over all SMs"), "sm__cycles_elapsed.sum",
    NULL)
EVENT ("elapsed_cycles_sm", N_ ("Cycles elapsed, added up over all SMs"), "sm__cycles_elapsed.sum",
    NULL)
EVENT ("elapsed_cycles_sys", N_ ("Cycles elapsed in the system unit"), "sys__cycles_elapsed.sum",
    NULL)
EVENT ("fb_subp0_read_sectors", N_ ("Sectors read from device memory (all partitions together)"),
    "dram__sectors_read.sum | dram__sectors_op_read.sum", NULL)
EVENT ("fb_subp1_read_sectors", N_ ("Sectors read from device memory (all partitions together)"),
    "dram__sectors_read.sum | dram__sectors_op_read.sum", NULL)
EVENT ("fb_subp0_write_sectors", N_ ("Sectors written to device memory (all partitions together)"),
    "dram__sectors_write.sum | dram__sectors_op_write.sum", NULL)
EVENT ("fb_subp1_write_sectors", N_ ("Sectors written to device memory (all partitions together)"),
    "dram__sectors_write.sum | dram__sectors_op_write.sum", NULL)
EVENT ("global_atom_cas", N_ ("Compare-and-swap instructions on global memory"),
    "smsp__inst_executed_op_generic_atom_dot_cas.sum", NULL)
EVENT ("gred_count", N_ ("Reduction instructions on global memory"),
    "smsp__inst_executed_op_global_red.sum", NULL)
EVENT ("inst_executed", N_ ("Instructions executed, counted once for each warp"),
    "sm__inst_executed.sum", NULL)
EVENT ("inst_executed_fma_pipe_s0",
    N_ ("Instructions executed by the FP32 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fma.sum", NULL)
EVENT ("inst_executed_fma_pipe_s1",
    N_ ("Instructions executed by the FP32 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fma.sum", NULL)
EVENT ("inst_executed_fma_pipe_s2",
    N_ ("Instructions executed by the FP32 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fma.sum", NULL)
EVENT ("inst_executed_fma_pipe_s3",
    N_ ("Instructions executed by the FP32 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fma.sum", NULL)
EVENT ("inst_executed_fp16_pipe_s0",
    N_ ("Instructions executed by the FP16 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp16.sum | smsp__inst_executed_pipe_fma_type_fp16.sum", NULL)
EVENT ("inst_executed_fp16_pipe_s1",
    N_ ("Instructions executed by the FP16 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp16.sum | smsp__inst_executed_pipe_fma_type_fp16.sum", NULL)
EVENT ("inst_executed_fp16_pipe_s2",
    N_ ("Instructions executed by the FP16 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp16.sum | smsp__inst_executed_pipe_fma_type_fp16.sum", NULL)
EVENT ("inst_executed_fp16_pipe_s3",
    N_ ("Instructions executed by the FP16 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp16.sum | smsp__inst_executed_pipe_fma_type_fp16.sum", NULL)
EVENT ("inst_executed_fp64_pipe_s0",
    N_ ("Instructions executed by the FP64 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp64.sum", NULL)
EVENT ("inst_executed_fp64_pipe_s1",
    N_ ("Instructions executed by the FP64 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp64.sum", NULL)
EVENT ("inst_executed_fp64_pipe_s2",
    N_ ("Instructions executed by the FP64 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp64.sum", NULL)
EVENT ("inst_executed_fp64_pipe_s3",
    N_ ("Instructions executed by the FP64 pipe (all partitions together)"),
    "smsp__inst_executed_pipe_fp64.sum", NULL)
EVENT ("inst_issued1", N_ ("Instructions issued"), "sm__inst_issued.sum", NULL)
EVENT ("l2_subp0_read_sector_misses",
    N_ ("Sectors that L2 missed on reading (all partitions together)"),
    "lts__t_sectors_op_read_lookup_miss.sum", NULL)
EVENT ("l2_subp1_read_sector_misses",
    N_ ("Sectors that L2 missed on reading (all partitions together)"),
    "lts__t_sectors_op_read_lookup_miss.sum", NULL)
EVENT ("l2_subp0_read_sysmem_sector_queries",
    N_ ("Sectors that L2 read from system memory (all partitions together)"),
    "lts__t_sectors_aperture_sysmem_op_read.sum | syslts__t_sectors_aperture_sysmem_op_read.sum",
    NULL)
EVENT ("l2_subp1_read_sysmem_sector_queries",
    N_ ("Sectors that L2 read from system memory (all partitions together)"),
    "lts__t_sectors_aperture_sysmem_op_read.sum | syslts__t_sectors_aperture_sysmem_op_read.sum",
    NULL)
EVENT ("l2_subp0_read_tex_hit_sectors",
    N_ ("Sectors that L1 read from L2, and that were there (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum", NULL)
EVENT ("l2_subp1_read_tex_hit_sectors",
    N_ ("Sectors that L1 read from L2, and that were there (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum", NULL)
EVENT ("l2_subp0_read_tex_sector_queries",
    N_ ("Sectors that L1 read from L2 (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_read.sum", NULL)
EVENT ("l2_subp1_read_tex_sector_queries",
    N_ ("Sectors that L1 read from L2 (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_read.sum", NULL)
EVENT ("l2_subp0_total_read_sector_queries", N_ ("Sectors read from L2 (all partitions together)"),
    "lts__t_sectors_op_read.sum + lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum", NULL)
EVENT ("l2_subp1_total_read_sector_queries", N_ ("Sectors read from L2 (all partitions together)"),
    "lts__t_sectors_op_read.sum + lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum", NULL)
EVENT ("l2_subp0_total_write_sector_queries",
    N_ ("Sectors written to L2 (all partitions together)"),
    "lts__t_sectors_op_write.sum + lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum", NULL)
EVENT ("l2_subp1_total_write_sector_queries",
    N_ ("Sectors written to L2 (all partitions together)"),
    "lts__t_sectors_op_write.sum + lts__t_sectors_op_atom.sum + lts__t_sectors_op_red.sum", NULL)
EVENT ("l2_subp0_write_sector_misses",
    N_ ("Sectors that L2 missed on writing (all partitions together)"),
    "lts__t_sectors_op_write_lookup_miss.sum", NULL)
EVENT ("l2_subp1_write_sector_misses",
    N_ ("Sectors that L2 missed on writing (all partitions together)"),
    "lts__t_sectors_op_write_lookup_miss.sum", NULL)
EVENT ("l2_subp0_write_sysmem_sector_queries",
    N_ ("Sectors that L2 wrote to system memory (all partitions together)"),
    "lts__t_sectors_aperture_sysmem_op_write.sum | "
    "syslts__t_sectors_aperture_sysmem_op_write.sum", NULL)
EVENT ("l2_subp1_write_sysmem_sector_queries",
    N_ ("Sectors that L2 wrote to system memory (all partitions together)"),
    "lts__t_sectors_aperture_sysmem_op_write.sum | "
    "syslts__t_sectors_aperture_sysmem_op_write.sum", NULL)
EVENT ("l2_subp0_write_tex_hit_sectors",
    N_ ("Sectors that L1 wrote to L2, and that were there (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_write_lookup_hit.sum", NULL)
EVENT ("l2_subp1_write_tex_hit_sectors",
    N_ ("Sectors that L1 wrote to L2, and that were there (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_write_lookup_hit.sum", NULL)
EVENT ("l2_subp0_write_tex_sector_queries",
    N_ ("Sectors that L1 wrote to L2 (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_write.sum", NULL)
EVENT ("l2_subp1_write_tex_sector_queries",
    N_ ("Sectors that L1 wrote to L2 (all partitions together)"),
    "lts__t_sectors_srcunit_tex_op_write.sum", NULL)
EVENT ("not_predicated_off_thread_inst_executed",
    N_ ("Instructions of threads that were not predicated off"),
    "smsp__thread_inst_executed_pred_on.sum", NULL)
EVENT ("pcie_rx_active_pulse", N_ ("Pulses of PCIe activity"), NULL, "pcie_total_data_received")
EVENT ("pcie_tx_active_pulse", N_ ("Pulses of PCIe activity"), NULL, "pcie_total_data_transmitted")
EVENT ("prof_trigger_00", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_01", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_02", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_03", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_04", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_05", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_06", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("prof_trigger_07", N_ ("Calls of __prof_trigger()"), NULL, "inst_executed")
EVENT ("inst_issued0", N_ ("Cycles in which a scheduler issued nothing"), "smsp__issue_inst0.sum",
    NULL)
EVENT ("sm_cta_launched", N_ ("Blocks launched"), "sm__ctas_launched.sum", NULL)
EVENT ("shared_load", N_ ("Shared memory load instructions"),
    "smsp__inst_executed_op_shared_ld.sum", NULL)
EVENT ("shared_store", N_ ("Shared memory store instructions"),
    "smsp__inst_executed_op_shared_st.sum", NULL)
EVENT ("generic_load", N_ ("Generic load instructions"), "smsp__inst_executed_op_generic_ld.sum",
    NULL)
EVENT ("generic_store", N_ ("Generic store instructions"), "smsp__inst_executed_op_generic_st.sum",
    NULL)
EVENT ("global_load", N_ ("Global load instructions"), "smsp__inst_executed_op_global_ld.sum",
    NULL)
EVENT ("global_store", N_ ("Global store instructions"), "smsp__inst_executed_op_global_st.sum",
    NULL)
EVENT ("local_load", N_ ("Local load instructions"), "smsp__inst_executed_op_local_ld.sum", NULL)
EVENT ("local_store", N_ ("Local store instructions"), "smsp__inst_executed_op_local_st.sum", NULL)
EVENT ("shared_atom", N_ ("Atomic instructions on shared memory"),
    "smsp__inst_executed_op_shared_atom.sum", NULL)
EVENT ("shared_atom_cas", N_ ("Compare-and-swap instructions on shared memory"),
    "smsp__inst_executed_op_shared_atom_dot_cas.sum", NULL)
EVENT ("shared_ld_bank_conflict", N_ ("Bank conflicts in shared memory loads"),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", NULL)
EVENT ("shared_st_bank_conflict", N_ ("Bank conflicts in shared memory stores"),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", NULL)
EVENT ("shared_ld_transactions", N_ ("Rounds that shared memory took to serve loads"),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", NULL)
EVENT ("shared_st_transactions", N_ ("Rounds that shared memory took to serve stores"),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", NULL)
EVENT ("tensor_pipe_active_cycles_s0",
    N_ ("Cycles in which the tensor cores were active (all partitions together)"),
    "smsp__pipe_tensor_cycles_active.sum", NULL)
EVENT ("tensor_pipe_active_cycles_s1",
    N_ ("Cycles in which the tensor cores were active (all partitions together)"),
    "smsp__pipe_tensor_cycles_active.sum", NULL)
EVENT ("tensor_pipe_active_cycles_s2",
    N_ ("Cycles in which the tensor cores were active (all partitions together)"),
    "smsp__pipe_tensor_cycles_active.sum", NULL)
EVENT ("tensor_pipe_active_cycles_s3",
    N_ ("Cycles in which the tensor cores were active (all partitions together)"),
    "smsp__pipe_tensor_cycles_active.sum", NULL)
EVENT ("thread_inst_executed", N_ ("Instructions executed, counted for each thread"),
    "smsp__thread_inst_executed.sum", NULL)
EVENT ("warps_launched", N_ ("Warps launched"), "smsp__warps_launched.sum", NULL)

/* These ended with Kepler or Pascal, and textbooks still use them. */
EVENT ("branch", N_ ("Branches, counted once for each warp"), "smsp__sass_branch_targets.sum", NULL)
EVENT ("divergent_branch", N_ ("Branches at which a warp’s threads went different ways"),
    "smsp__sass_branch_targets_threads_divergent.sum", NULL)
EVENT ("gld_request", N_ ("Global load instructions"), "smsp__inst_executed_op_global_ld.sum", NULL)
EVENT ("gst_request", N_ ("Global store instructions"), "smsp__inst_executed_op_global_st.sum",
    NULL)
EVENT ("l1_global_load_hit", N_ ("32-byte sectors of global loads that L1 had"),
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum", NULL)
EVENT ("l1_global_load_miss", N_ ("32-byte sectors of global loads that L1 lacked"),
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum", NULL)
EVENT ("l1_shared_load_transactions", N_ ("Rounds that shared memory took to serve loads"),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", NULL)
EVENT ("l1_shared_store_transactions", N_ ("Rounds that shared memory took to serve stores"),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", NULL)
EVENT ("shared_load_replay", N_ ("Bank conflicts in shared memory loads"),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", NULL)
EVENT ("shared_store_replay", N_ ("Bank conflicts in shared memory stores"),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", NULL)
