"""A trace with every kind of event, in two processes that share a pid, correlation ids and a GPU."""

TEXT = r"""
device "NVIDIA H100" sms=132 cc=9.0 memory=80GiB
process python pid=41 rank=0 host=a
process python pid=41 rank=1 host=b
kernel at_zero 0 500
range step 1us 50us
range inner 2us 20us
range overlaps 15us 60us async=1
range open 70us 99us unfinished=1
operator aten::add 3us 9us external=12 detail='{"Input Dims": [[2, 3]]}'
python "train.py(3): main" 500 99us
runtime cudaLaunchKernel 4us 8us corr=5
driver cuLaunchKernel 5us 7us corr=5
kernel _Z4axpyIfEvPT_ 10001 30003 corr=5 grid=80,2,1 block=256,1,1 regs=32 shared=16 dynamic-shared=48
kernel 'say "hi", =\x' 20us 40us graph=2 node=3
runtime cudaLaunchKernel 4us 8us corr=5 process=2
kernel other_rank 12us 14us corr=5 process=2
runtime cudaMemcpyAsync 9us 10us corr=6
memcpy HtoD 41us 45us corr=6 bytes=4MiB from=pageable to=device stream=8
memset Memset 46us 47us bytes=64 to=device stream=8
runtime cudaEventRecord 11us 12us corr=7
event-record "Event Record" 11us 11us corr=7 stream=8 event=3
runtime cudaStreamWaitEvent 13us 14us corr=8
sync stream-wait 13us 14us corr=8 stream=7 event=3
mark =checkpoint 21us 21us
migration DtoH 50us 52us bytes=2MiB
fault "GPU page fault" 48us 50us count=9
allocation cudaMalloc 2us 2us bytes=1024 to=device
sample Power 5us 5us value=310.5 unit=W
overhead "Buffer flush" 80us 81us
graph "Graph launch" 20us 40us corr=9 graph=2
generic paint 1us 2us thread=2 category=kernel
problem dropped-records "The ring was full." severity=loss
"""
N_EVENTS = sum(
    not line.startswith(("device", "process", "problem")) for line in TEXT.strip().splitlines()
)
