# How builtin.onnx was made; CARD.md says where each file comes from.
#   snakemake --cores 2 network --configfile facegender/network/builtin.yaml
name: builtin
images: fairface # holds train/1.jpg to train/40000.jpg
labels: fairface_label_train.csv # their rows
training:
  teacher: dlib_resnet_112.onnx
  second_teacher: facebook/dinov2-small
  epochs: 120
  labels: {gender: 2, age: 0.4}
  held_back: '/[1-7]?\d{0,2}[05]\.jpg$' # every fifth image below 8,000
