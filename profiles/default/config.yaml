# Snakemake reads this by itself.
rerun-incomplete: true # after a crash, redo what was under way
scheduler: greedy # the exact scheduler costs more time than it saves here
