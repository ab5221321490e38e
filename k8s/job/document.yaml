kind: embed
graphs: [s3://networks/edges.csv]
dim: 16
out: s3://networks/results/job
