# facegender's settings, at their defaults. Edit them here, or override them for one run:
#   snakemake --cores 4 --config images=photos labels=labels.csv methods=fusion,best
# A setting that your config leaves out keeps its default. docs/configuration.md has every option.

# ---- Data ----
images: null # a folder, or a zip or tar archive; null is ORL
labels: null # a table (CSV, TSV, xlsx, parquet), or several; null reads the folder names
label_pattern: null # labels from paths, as in '(?P<subject>subject\d+)\.'
gender_values: {} # what other values mean, as in {0: male, 1: female}
columns: {} # which column holds what, where that is not found, as in {file: photo, subject: face_id}
encoding: null # the code page of a table or of a zip's names, where it is not clear, such as big5
name: null # the run's folder under results; null takes it from images
results: results

# ---- What to train ----
targets: null # identity, or any columns of the labels; null is gender and identity, where they can be trained
methods: [pca_lda, fusion, ridge_kl, best] # recipes from below; classical has nothing pretrained; deep needs its extra

# ---- Faces ----
detector: auto # yunet, a path to its ONNX file, haar, or none for photos already cropped to the face; auto is yunet, or none for ORL
network: builtin # or the path of an ONNX face recogniser, for the recipes that have a network step
device: auto # where PyTorch runs, for deep and for training a network: cpu, cuda, cuda:1, mps; auto takes any GPU
max_skipped: 0.3 # stop if a larger share of the labelled images is missing, unreadable or faceless
shard_size: 8192 # the most images in one job of a per-image stage

# ---- Evaluation ----
folds: 5 # fewer if no two labels have that many people; a split column in the labels replaces them
seed: 0
gender_split: people # for all targets but identity: images puts one person on both sides, which leaks
train_per_subject: null # identity: this many random training images a person, in place of folds
repeats: 10 # draws of those images
false_accept: 0.05 # identity: the share of strangers that predict may name rather than call unknown

# ---- Recipes ----
# Each branch is: preprocess, one feature, root (square-root it), then pca, lda or olda if wanted.
# One classifier takes all branches. To drop a step or a branch, set it to null.
# A recipe written out in full runs as it reads; a part of one changes the default of that name.
# balance moves the threshold so that the larger class does not win by its size.
recipes:
  pca_lda:
    branches:
      global:
        preprocess: {size: 40, crop: 0.7, equalise: rhg} # the paper compares none, hg and rhg
        pixels: {}
        pca: {components: auto}
        lda: {}
    nearest: {}
    balance: false

  fusion:
    branches:
      global:
        preprocess: {size: 40, crop: 0.7, equalise: rhg}
        pixels: {}
        pca: {components: auto}
        olda: {}
      local:
        preprocess: {size: 66, crop: 0.7}
        lbp: {grid: 8}
        root: true # the paper: false
    svm: {cost: 10, weights: auto}
    balance: true # the paper: false

  ridge_kl:
    branches:
      local:
        preprocess: {size: 62, crop: 0.6}
        lbp: {grid: 5}
        root: true # the paper: false
        pca: {components: 600}
    ridge:
      penalty: auto # λ
      distance: kl
      simplex: embedded # the paper: paper
    balance: true # the paper: false

  best:
    gender: # and every other column
      branches:
        face:
          preprocess: {size: 128, colour: true}
          network: {outputs: [gender, hidden], views: until_sure}
      kernel_ridge:
        {penalty: auto, gamma: auto, weights: auto, residual: true, exact_limit: 4000, landmarks: 1024}
    identity:
      branches:
        face:
          preprocess: {size: 128, colour: true}
          network: {outputs: [embedding], views: mirrored}
        texture:
          preprocess: {size: 96, crop: 0.7}
          gabor: {grid: 4}
        relit:
          preprocess: {size: 64, crop: 0.7, equalise: tan_triggs}
          gabor: {grid: 12}
      kernel_ridge: {penalty: auto, gamma: auto, weights: auto}

  classical:
    gender:
      branches:
        face:
          preprocess: {size: 64, crop: 0.65, face_right: true}
          gabor: {grid: 8}
        head:
          preprocess: {size: 48, face_right: true}
          gabor: {grid: 5}
        colour:
          preprocess: {size: 40, crop: 0.7, colour: true, face_right: true}
          chroma: {grid: 7}
        texture:
          preprocess: {size: 64, crop: 0.65, face_right: true}
          lbp: {grid: 6}
          root: true
        outline:
          preprocess: {size: 64, colour: true, face_right: true}
          hog: {cell: 8, bins: 12}
      kernel_ridge: {penalty: auto, gamma: auto, weights: auto}
    identity:
      branches:
        shape:
          preprocess: {size: 40, crop: 0.7}
          gabor: {grid: 4}
        texture:
          preprocess: {size: 96, crop: 0.7}
          gabor: {grid: 4}
        relit:
          preprocess: {size: 64, crop: 0.7, equalise: tan_triggs}
          gabor: {grid: 12}
      kernel_ridge: {penalty: auto, gamma: auto, weights: auto}

  deep:
    branches:
      embedding:
        preprocess: {size: 224, colour: true, face_right: true, trim: true}
        embedding: {model: facebook/dinov2-small, grid: 4} # a Hugging Face id or a folder
    kernel_ridge: {penalty: auto, gamma: auto, weights: auto}

# ---- Training a network of your own, with `snakemake network` ----
training:
  teacher: builtin # the recogniser whose embeddings it learns: builtin, or the path of an ONNX file
  second_teacher: null # a vision model that also teaches it, such as facebook/dinov2-small; needs the deep extra
  epochs: 40
  labels: {gender: 1} # the columns that it also learns, each with its weight in the loss
  held_back: null # a pattern for the images that only judge checkpoints; null draws a tenth

# ---- Sweeps ----
# Every combination is run, and tabled and drawn in reports/sweeps. For example:
#   sweeps:
#     blocks:
#       method: ridge_kl
#       vary: {local.lbp.grid: [4, 6, 8], ridge.penalty: [0.1, 1]}
sweeps: {}

# The papers' own experiments, as sweeps. They run only with `snakemake --cores N papers`.
papers:
  pca_lda_lighting:
    method: pca_lda
    vary:
      train_size: [20, 40, 80, 120, 300, 1000, 3000]
      global.preprocess.equalise: [none, hg, rhg]
  fusion_blocks:
    method: fusion
    target: gender
    vary: {local.lbp.grid: [2, 4, 6, 8, 10]}
    variants: &parts
      fused: {}
      global alone: {branches.local: null}
      LBP alone: {branches.global: null}
  fusion_components:
    method: fusion
    target: gender
    vary: {global.pca.components: [10, 30, 100, 300]}
    variants: *parts
  ridge_kl_matching:
    method: ridge_kl
    vary: {train_per_subject: [2, 3, 4, 5, 6, 7, 8]}
    variants:
      LBP, K-L: {ridge.simplex: paper}
      LBP, Euclidean: {ridge.distance: euclidean}
      pixels, K-L: {ridge.simplex: paper, local.lbp: null, local.pixels: {}, local.root: false}
      pixels, Euclidean: {ridge.distance: euclidean, local.lbp: null, local.pixels: {}, local.root: false}
