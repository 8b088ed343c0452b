# Everything that builds and tests rastrum, nvcc included, with no root:
#     conda env create -f environment.yml && conda activate rastrum
# scripts/wheel.sh builds the wheel from the same packages.
name: rastrum
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=13
  - gxx_linux-64=13
  - sysroot_linux-64=2.28 # the oldest glibc that the wheel runs on
  - cmake
  - ninja
  - pkg-config
  - cuda-version=12.8 # the first with Blackwell; it runs on drivers from 525
  - cuda-nvcc
  - cuda-nvtx-dev
  - assimp=6
  - draco
  - expat
  - fontconfig
  - freetype
  - giflib
  - glib # for headers that HarfBuzz's pkg-config file names
  - harfbuzz
  - imgui=1.91.4 # later packages need Vulkan or SDL3; see scripts/trim_libraries.py
  - jansson
  - laszip
  - libdeflate
  - libjpeg-turbo
  - liblzf
  - zstd
  - libpng
  - libraqm
  - libtiff
  - libutf8proc
  - libwebp-base
  - libwebsockets
  - libzip
  - meshoptimizer>=0.25 # for KHR_meshopt_compression
  - openexr
  - sdl2=2.30 # later packages are a layer over SDL3
  - zlib
  - cmocka
  - python=3.12
  - pip
  - pycparser
