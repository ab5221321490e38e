kind: embed
graphs: [s3://networks/edges.csv]
dim: 16
