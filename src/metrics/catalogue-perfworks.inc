/* The Perfworks metrics of the named sets. Each row has the name, the unit, the groups, the
 * description, a formula for chips that lack the name, and a near alternative. */

/* One pass on every chip. */
PERFWORKS ("gpu__time_duration.sum", "ns", BASIC,
    N_ ("Duration of the kernel while it was measured"), "", NULL)
PERFWORKS ("sm__cycles_elapsed.max", "count", BASIC, N_ ("Duration in SM clock cycles"), "", NULL)
PERFWORKS ("sm__cycles_elapsed.avg.per_second", "Hz", BASIC, N_ ("SM clock frequency"), "", NULL)
PERFWORKS ("sm__cycles_active" ELAPSED, "%", BASIC,
    N_ ("Share of the time in which an SM had work"), "", NULL)
PERFWORKS ("sm__warps_active" ACTIVE, "%", BASIC, N_ ("Achieved occupancy"), "", NULL)
PERFWORKS ("smsp__inst_executed.sum", "count", BASIC,
    N_ ("Instructions executed, counted once for each warp"), "", NULL)
PERFWORKS ("dram__bytes_read.sum", "B", BASIC, N_ ("Bytes read from device memory"),
    " | dram__bytes_op_read.sum", NULL)
PERFWORKS ("dram__bytes_write.sum", "B", BASIC, N_ ("Bytes written to device memory"),
    " | dram__bytes_op_write.sum", NULL)
PERFWORKS ("dram__bytes.sum", "B", BASIC, N_ ("Bytes to and from device memory"), "", NULL)
PERFWORKS ("dram__bytes.sum.per_second", "B/s", BASIC, N_ ("Device memory bandwidth used"), "",
    NULL)

/* Speed of light. */
PERFWORKS ("sm__throughput" ELAPSED, "%", THROUGHPUT,
    N_ ("Busiest part of the SMs, against its peak"), "", NULL)
PERFWORKS ("gpu__compute_memory_throughput" ELAPSED, "%", THROUGHPUT,
    N_ ("Busiest part of the memory system, against its peak"), "", NULL)
PERFWORKS ("gpu__dram_throughput" ELAPSED, "%", THROUGHPUT,
    N_ ("Device memory throughput, against its peak"), "", NULL)
PERFWORKS ("lts__throughput" ELAPSED, "%", THROUGHPUT,
    N_ ("L2 cache throughput, against its peak"), "", NULL)
PERFWORKS ("l1tex__throughput" ELAPSED, "%", THROUGHPUT,
    N_ ("L1 cache and shared memory throughput, against its peak"), "", NULL)

/* The memory hierarchy. */
PERFWORKS ("l1tex__t_sector_hit_rate.pct", "%", MEMORY, N_ ("L1 cache hit rate"), "", NULL)
PERFWORKS ("lts__t_sector_hit_rate.pct", "%", MEMORY, N_ ("L2 cache hit rate"), "", NULL)
PERFWORKS ("lts__t_sectors_srcunit_tex_op_read.sum", "count", MEMORY,
    N_ ("32-byte sectors that L1 read from L2"), "", NULL)
PERFWORKS ("lts__t_sectors_srcunit_tex_op_write.sum", "count", MEMORY,
    N_ ("32-byte sectors that L1 wrote to L2"), "", NULL)
PERFWORKS ("l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", "count", MEMORY,
    N_ ("Global load requests, one for each warp"), "", NULL)
PERFWORKS ("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "count", MEMORY,
    N_ ("32-byte sectors that global loads touched"), "", NULL)
PERFWORKS ("l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", "count", MEMORY,
    N_ ("Global store requests, one for each warp"), "", NULL)
PERFWORKS ("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", "count", MEMORY,
    N_ ("32-byte sectors that global stores touched"), "", NULL)
PERFWORKS ("l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", "count", MEMORY,
    N_ ("Local load requests, one for each warp"), "", NULL)
PERFWORKS ("l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", "count", MEMORY,
    N_ ("32-byte sectors that local loads touched"), "", NULL)
PERFWORKS ("l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", "count", MEMORY,
    N_ ("Local store requests, one for each warp"), "", NULL)
PERFWORKS ("l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", "count", MEMORY,
    N_ ("32-byte sectors that local stores touched"), "", NULL)
PERFWORKS ("smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", "%", MEMORY,
    N_ ("Coalescing: share of each sector that global loads used"), "", NULL)
PERFWORKS ("smsp__inst_executed_op_shared_ld.sum", "count", MEMORY,
    N_ ("Shared memory load instructions"), "", NULL)
PERFWORKS ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", "count", MEMORY,
    N_ ("Rounds that shared memory took to serve loads"), "", NULL)
PERFWORKS ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", "count", MEMORY,
    N_ ("Bank conflicts in shared memory loads"), "", NULL)
PERFWORKS ("smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct", "%", MEMORY,
    N_ ("Coalescing: share of each sector that global stores used"), "", NULL)
PERFWORKS ("smsp__inst_executed_op_shared_st.sum", "count", MEMORY,
    N_ ("Shared memory store instructions"), "", NULL)
PERFWORKS ("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", "count", MEMORY,
    N_ ("Rounds that shared memory took to serve stores"), "", NULL)
PERFWORKS ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", "count", MEMORY,
    N_ ("Bank conflicts in shared memory stores"), "", NULL)

/* Issue slots, pipes and divergence. */
PERFWORKS ("smsp__issue_active" ACTIVE, "%", COMPUTE | STALLS,
    N_ ("Share of cycles in which a scheduler issued an instruction"), "", NULL)
PERFWORKS ("sm__inst_executed.avg.per_cycle_active", "ratio", COMPUTE,
    N_ ("Instructions per cycle on each SM"), "", NULL)
PERFWORKS ("smsp__warps_eligible.avg.per_cycle_active", "ratio", COMPUTE | STALLS,
    N_ ("Warps that were ready to issue, for each scheduler"), "", NULL)
PERFWORKS ("smsp__thread_inst_executed_per_inst_executed.ratio", "ratio", COMPUTE,
    N_ ("Divergence: active threads per warp, out of 32"), "", NULL)
PERFWORKS ("smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", "ratio", COMPUTE,
    N_ ("Active threads per warp that were not predicated off"), "", NULL)
PERFWORKS ("smsp__sass_average_branch_targets_threads_uniform.pct", "%", COMPUTE,
    N_ ("Share of branches in which a whole warp went one way"), "", NULL)
PERFWORKS ("sm__pipe_tensor_cycles_active" ACTIVE, "%", COMPUTE, N_ ("Use of the tensor cores"),
    "", NULL)
PERFWORKS ("sm__pipe_fma_cycles_active" ACTIVE, "%", COMPUTE,
    N_ ("Use of the FP32 and integer multiply pipe"), "", NULL)
PERFWORKS ("sm__pipe_alu_cycles_active" ACTIVE, "%", COMPUTE,
    N_ ("Use of the integer and logic pipe"), "", NULL)
PERFWORKS ("sm__pipe_fp64_cycles_active" ACTIVE, "%", COMPUTE, N_ ("Use of the FP64 pipe"), "",
    NULL)
PERFWORKS ("sm__inst_executed_pipe_lsu" ACTIVE, "%", COMPUTE,
    N_ ("Use of the load and store pipe"), "", NULL)
PERFWORKS ("sm__inst_executed_pipe_xu" ACTIVE, "%", COMPUTE,
    N_ ("Use of the pipe for special functions and conversions"), "", NULL)
PERFWORKS ("sm__inst_executed_pipe_tex" ACTIVE, "%", COMPUTE, N_ ("Use of the texture pipe"), "",
    NULL)

/* Stall reasons, in cycles for each instruction issued. */
PERFWORKS ("smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: waiting at a barrier"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_branch_resolving_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: waiting for a branch target"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_dispatch_stall_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: held by the dispatcher"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_drain_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: waiting for stores after the warp’s exit"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_gmma_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: waiting for warpgroup matrix instructions"), "",
    "smsp__average_warps_issue_stalled_math_pipe_throttle_per_issue_active.ratio")
PERFWORKS ("smsp__average_warps_issue_stalled_imc_miss_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: waiting for a constant"), "",
    "smsp__average_warps_issue_stalled_short_scoreboard_per_issue_active.ratio")
PERFWORKS ("smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: the queue for local and global memory was full"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: waiting for global, local or texture memory"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_math_pipe_throttle_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: the arithmetic pipe was busy"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_membar_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: waiting at a memory fence"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_mio_throttle_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: the queue for shared memory and special functions was full"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_misc_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: other reasons"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_no_instruction_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: waiting to fetch an instruction"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_not_selected_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: ready, but another warp was chosen"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_selected_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: none, as the warp was issuing"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_short_scoreboard_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: waiting for shared memory or a special function"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_sleeping_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: asleep"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_tex_throttle_per_issue_active.ratio", "ratio",
    STALLS, N_ ("Stall: the texture queue was full"), "", NULL)
PERFWORKS ("smsp__average_warps_issue_stalled_wait_per_issue_active.ratio", "ratio", STALLS,
    N_ ("Stall: waiting for an instruction of fixed latency"), "", NULL)

/* The roofline. A fused multiply-add is one instruction, and two operations. */
PERFWORKS ("smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", "count", ROOFLINE,
    N_ ("FP32 additions, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", "count", ROOFLINE,
    N_ ("FP32 multiplications, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", "count", ROOFLINE,
    N_ ("FP32 fused multiply-adds, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_dadd_pred_on.sum", "count", ROOFLINE,
    N_ ("FP64 additions, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_dmul_pred_on.sum", "count", ROOFLINE,
    N_ ("FP64 multiplications, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", "count", ROOFLINE,
    N_ ("FP64 fused multiply-adds, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_hadd_pred_on.sum", "count", ROOFLINE,
    N_ ("FP16 additions, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_hmul_pred_on.sum", "count", ROOFLINE,
    N_ ("FP16 multiplications, counted for each thread"), "", NULL)
PERFWORKS ("smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", "count", ROOFLINE,
    N_ ("FP16 fused multiply-adds, counted for each thread"), "", NULL)
PERFWORKS ("sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak FP32 fused multiply-adds of the whole GPU"), "", NULL)
PERFWORKS ("sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak FP64 fused multiply-adds of the whole GPU"), "", NULL)
PERFWORKS ("dram__bytes.sum.peak_sustained_elapsed.per_second", "B/s", ROOFLINE,
    N_ ("Peak bandwidth of device memory"), "", NULL)
PERFWORKS ("sm__ops_path_tensor_src_fp16.sum", "count", ROOFLINE,
    N_ ("Tensor core operations on FP16"),
    " | sm__ops_path_tensor_src_fp16_dst_fp16.sum + sm__ops_path_tensor_src_fp16_dst_fp32.sum | "
    "sm__ops_path_tensor_src_fp16_dst_fp16.sum + "
    "sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32.sum", NULL)
PERFWORKS ("sm__ops_path_tensor_src_fp16.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak tensor core operations on FP16"),
    " | sm__ops_path_tensor_src_fp16_dst_fp16.sum.peak_sustained", NULL)
PERFWORKS ("sm__ops_path_tensor_src_bf16.sum", "count", ROOFLINE,
    N_ ("Tensor core operations on BF16"), " | sm__ops_path_tensor_src_bf16_dst_fp32.sum",
    "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_bf16.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak tensor core operations on BF16"),
    " | sm__ops_path_tensor_src_bf16_dst_fp32.sum.peak_sustained",
    "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_tf32.sum", "count", ROOFLINE,
    N_ ("Tensor core operations on TF32"), " | sm__ops_path_tensor_src_tf32_dst_fp32.sum",
    "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_tf32.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak tensor core operations on TF32"),
    " | sm__ops_path_tensor_src_tf32_dst_fp32.sum.peak_sustained",
    "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_fp64.sum", "count", ROOFLINE,
    N_ ("Tensor core operations on FP64"), "", "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_fp64.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak tensor core operations on FP64"), "", "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_int8.sum", "count", ROOFLINE,
    N_ ("Tensor core operations on INT8"), "", NULL)
PERFWORKS ("sm__ops_path_tensor_src_int8.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak tensor core operations on INT8"), "", NULL)
PERFWORKS ("sm__ops_path_tensor_src_fp8.sum", "count", ROOFLINE,
    N_ ("Tensor core operations on FP8"),
    " | sm__ops_path_tensor_src_fp8_dst_fp16.sum + sm__ops_path_tensor_src_fp8_dst_fp32.sum | "
    "sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16.sum + "
    "sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp32.sum", "sm__pipe_tensor_cycles_active" ACTIVE)
PERFWORKS ("sm__ops_path_tensor_src_fp8.sum.peak_sustained", "1/cycle", ROOFLINE,
    N_ ("Peak tensor core operations on FP8"),
    " | sm__ops_path_tensor_src_fp8_dst_fp16.sum.peak_sustained | "
    "sm__ops_path_tensor_src_fp4_fp6_fp8_dst_fp16.sum.peak_sustained",
    "sm__pipe_tensor_cycles_active" ACTIVE)
