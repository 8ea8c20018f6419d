# Installs what the linters and the editor tests need, skipping what is there. To be sourced.
# TELOMARE_EDITOR_CACHE moves the folder that holds it all.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export TELOMARE_EDITOR_CACHE=${TELOMARE_EDITOR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/telomare-editors}

# need_conda COMMAND PACKAGE=VERSION: puts the package's command on the PATH.
# Each package has a prefix of its own, so that none holds back another's dependencies.
need_conda() {
  local prefix=$TELOMARE_EDITOR_CACHE/${2%%=*}
  if ! compgen -G "$prefix/conda-meta/${2/=/-}-*.json" >/dev/null; then
    if ! command -v micromamba >/dev/null; then
      echo "micromamba is needed to install $2" >&2
      return 1
    fi
    echo "Installing $2" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2"
  fi
  # Only the command goes on the PATH, since a prefix also holds its own compiler, Python or Node.
  mkdir -p "$TELOMARE_EDITOR_CACHE/bin"
  ln -sf "$prefix/bin/$1" "$TELOMARE_EDITOR_CACHE/bin/$1"
}

need_emacs() { need_conda emacs emacs=30.2; }
need_neovim() { need_conda nvim nvim=0.12.2; }
need_tree_sitter() { need_conda tree-sitter tree-sitter-cli=0.26.7; }

# need_debian COMMAND: installs the Debian package of that name.
need_debian() {
  command -v "$1" >/dev/null && return
  if ((EUID != 0)); then
    echo "$1 is missing; install it with: sudo apt-get install $1" >&2
    return 1
  fi
  echo "Installing $1" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1" >/dev/null
}

# need_npm_packages FOLDER: installs the packages of that folder of editors/.
need_npm_packages() {
  local folder=$root/editors/$1
  if [[ $folder/package-lock.json -nt $folder/node_modules/.package-lock.json ]]; then
    (cd "$folder" && npm ci)
  fi
}

# Sets `python` to an interpreter that has the packages of the editor tests.
need_python_packages() {
  local venv=$TELOMARE_EDITOR_CACHE/python wanted=$root/tests/editors/requirements.txt
  python=$venv/bin/python
  if ! cmp -s "$wanted" "$venv/requirements.txt"; then
    echo "Installing Python packages" >&2
    python3 -m venv "$venv"
    "$python" -m pip install --quiet --disable-pip-version-check --requirement "$wanted"
    cp "$wanted" "$venv/requirements.txt"
  fi
}

PATH=$TELOMARE_EDITOR_CACHE/bin:$PATH
