# snakemake --profile profiles/slurm --config images=…
# Every rule states its threads, mem_mb and runtime. Add your site's account and partition:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
executor: slurm
jobs: 200
cores: 1600
max-threads: 2 # fits any node; jobs can use up to 8
latency-wait: 60 # shared file systems show new files late
scheduler: greedy
