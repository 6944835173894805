# For `--sdm conda`: what the steps import, as in pyproject.toml. scionmt itself is passed in.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch-gpu=2.13
  - pip
  - pip:
      - babel>=2.14
      - ctranslate2>=4.5,<5
      - jinja2>=3.1
      - lxml>=5
      - matplotlib>=3.9
      - numpy>=2
      - openpyxl>=3.1
      - polib>=1.2
      - py3langid>=0.3
      - pydantic>=2.10,<3
      - rapidfuzz>=3
      - regex
      - requests>=2.32
      - ruamel.yaml>=0.18
      - sacrebleu>=2.6,<3
      - safetensors>=0.5
      - scipy>=1.13
      - sentencepiece>=0.2
      - tabulate>=0.9
      - tenacity>=9
      - xxhash>=3
