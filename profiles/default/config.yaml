# Snakemake reads this by itself.
nolock: true # a run locks its own folder, with a lock that dies with it
ignore-incomplete: true # the run's records say what was under way
scheduler: greedy # the exact scheduler costs more time than it saves here
force-use-threads: true # rules only hand their jobs to workers, which needs no second Snakemake
