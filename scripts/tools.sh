# shellcheck shell=bash
# What the test scripts share: installing tools, and running tests. Source it from the project's root.
#
# Tools go into target/tools and tests/web/node_modules, except those from apt.

tools=$PWD/target/tools
log=$tools/install.log
mkdir -p "$tools"
: >"$log"
missing=()

have() { command -v "$1" >/dev/null; }
first() { for file in "$@"; do [[ -e $file ]] && echo "$file" && return; done; true; }
quietly() { "$@" >>"$log" 2>&1; }
as_root() { if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi; }

apt_update() {
  have apt-get || return 1
  [[ -n ${apt_updated:-} ]] || quietly as_root apt-get update || return 1
  apt_updated=1
}

apt_install() {
  apt_update || return 1
  echo "Installing $* with apt"
  quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

# Installs those of these Debian packages that are absent.
get_packages() {
  local package absent=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || absent+=("$package")
  done
  [[ ${#absent[@]} == 0 ]] || apt_install "${absent[@]}" || missing+=("${absent[@]}")
}

# Records a tool as missing unless the command after its name succeeds.
need() { quietly "${@:2}" || missing+=("$1"); }

# Names the missing tools, and fails if there are any.
nothing_is_missing() {
  for tool in ${missing[@]+"${missing[@]}"}; do
    echo "Couldn't get $tool; see $log" >&2
  done
  [[ ${#missing[@]} == 0 ]]
}

# conda_install FOLDER FILE PACKAGE...: installs from conda-forge into target/tools, unless the folder has that file.
conda_install() {
  local conda
  conda=$(command -v micromamba mamba conda | head -n 1 || true)
  if [[ -n $conda && ! -e $tools/$1/$2 ]]; then
    echo "Installing ${*:3} with $(basename "$conda")"
    quietly "$conda" create -y -p "$tools/$1" --override-channels -c conda-forge "${@:3}" || true
  fi
}

get_vulkan() {
  # A recent lavapipe, whose wave width can be chosen, and Khronos's tools.
  conda_install conda bin/spirv-val 'mesa-lavapipe>=25' spirv-tools glslang
  export PATH=$tools/conda/bin:$PATH
  have spirv-val || apt_install spirv-tools || true
  have glslang || apt_install glslang-tools || true

  # The distribution's own lavapipe, and the Vulkan loader.
  [[ -n $(system_driver) ]] || apt_install mesa-vulkan-drivers libvulkan1 || true
  SYSTEM_LAVAPIPE=$(system_driver)
  VK_DRIVER_FILES=$(first "$tools"/conda/share/vulkan/icd.d/lvp_icd*.json "$SYSTEM_LAVAPIPE")
  export SYSTEM_LAVAPIPE VK_DRIVER_FILES
  need lavapipe test -n "$VK_DRIVER_FILES"
  need spirv_tools spirv-val --version
  need glslang glslang --version
}

# The C host is built with the system's compiler, against these headers.
get_vulkan_sdk() {
  local probe=(cc -include vulkan/vulkan.h -fsyntax-only -xc /dev/null)
  quietly "${probe[@]}" || apt_install gcc libvulkan-dev || true
  need vulkan_sdk "${probe[@]}"
}

system_driver() { first /usr/share/vulkan/icd.d/lvp_icd{."$(uname -m)",}.json; }

# Slang, from its makers' wheel.
get_slang() {
  local version=0.43.1
  python3 -m pip --version >/dev/null 2>&1 || apt_install python3-pip || true
  if [[ ! -e $tools/slang/slangpy-$version.dist-info ]]; then
    echo "Installing Slang with pip"
    rm -rf "$tools/slang"
    quietly python3 -m pip install --no-deps --no-compile --target "$tools/slang" "slangpy==$version" || true
  fi
  need slang tests/slangc.py -version
}

# Dawn, TypeScript and the browser's driver. Dawn's package also has FXC and DXC.
get_node_packages() {
  have npm || apt_install nodejs npm || true
  if have npm && [[ ! tests/web/node_modules/.package-lock.json -nt tests/web/package-lock.json ]]; then
    echo "Installing Dawn, TypeScript and Playwright with npm"
    quietly npm ci --prefix tests/web --ignore-scripts || true
  fi
  need node tests/web/node_modules/.bin/tsc --version
  need dawn node --input-type=module -e \
    "await (await import('./tests/web/dawn.js')).openDevice(['subgroups']); process.exit(0)"
}

# This SDK is the last that comes with .NET Standard 2.1, which is Unity's library.
get_dotnet() {
  conda_install dotnet lib/dotnet/dotnet dotnet-sdk=9
  export DOTNET_ROOT=$tools/dotnet/lib/dotnet DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
  export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
  export PATH=$DOTNET_ROOT:$PATH
  need dotnet "$DOTNET_ROOT/dotnet" --version
}

browser() { command -v chromium chromium-browser google-chrome | head -n 1 || true; }

get_test_tools() {
  get_slang
  get_vulkan
  need debian_lavapipe test -n "$SYSTEM_LAVAPIPE"
  get_vulkan_sdk
  get_node_packages
  get_dotnet
  [[ -n ${CHROMIUM:-$(browser)} ]] || apt_install chromium || true
  export CHROMIUM=${CHROMIUM:-$(browser)}
  need chromium "$CHROMIUM" --version
}

# A failure doesn't stop later tests. `finish` counts them all, and exits.
test_status=0
test_log=$tools/test.log
: >"$test_log"

run_tests() { "$@" | tee -a "$test_log" || test_status=$?; }

finish() {
  awk '/^test result:/ { passed += $4; failed += $6; skipped += $8 + $12 }
       END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$test_log"
  exit "$test_status"
}
