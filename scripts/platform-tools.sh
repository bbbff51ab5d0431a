# shellcheck shell=bash
# Installs the tools for other platforms' tests. Source it from the project's root.

source scripts/tools.sh

# unpack FOLDER SUITE ARGUMENT...: unpacks the packages that apt-get fetches with these arguments into target/tools, from
# a later Debian in the archive that apt already uses. apt keeps that suite's lists apart, and installs nothing.
unpack() {
  local work=$tools/$1-download archive package
  apt_update || return
  # shellcheck disable=SC2016 # apt fills this in.
  archive=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,partial,sources,root}
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $2 main" >"$work/sources/later.list"
  local apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
    -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$work"
    -o "Dir::Cache::Archives=$work")
  "${apt[@]}" update || return
  (cd "$work" && "${apt[@]}" "${@:3}") || return
  for package in "$work"/*.deb; do
    dpkg-deb --extract "$package" "$work/root" || return
  done
  mv "$work/root" "$tools/$1" && rm -rf "$work"
}

get_from_later_debian() {
  [[ ! -e $tools/$1 ]] || return 0
  echo "Unpacking $1 from Debian $2"
  unpack "$@" >>"$log" 2>&1 || missing+=("$1")
}

get_platform_tools() {
  get_slang
  get_vulkan
  get_vulkan_sdk
  conda_install layers lib/libVkLayer_khronos_validation.so vulkan-validation-layers
  need validation_layers test -e "$tools/layers/lib/libVkLayer_khronos_validation.so"
  get_node_packages
  get_dotnet
  get_packages wine wine64 {gcc,g++}-mingw-w64-x86-64-win32 xvfb xauth clang-16 libclang-rt-16-dev g++ cmake make
  # Debian 12's vkd3d can't read DXC's bytecode. The later one needs its own suite's C library.
  get_from_later_debian vkd3d unstable download libvkd3d1 libvkd3d-shader1 libvkd3d-utils1 libvkd3d-headers \
    libvulkan-dev libc6
  get_from_later_debian dxvk trixie download dxvk-wine64
  get_from_later_debian godot unstable install --yes --download-only --no-install-recommends godot libvulkan1
  nothing_is_missing || return

  export WINEPREFIX=$tools/wine
  if [[ ! -e $WINEPREFIX/system.reg ]]; then
    echo "Setting up Wine"
    # Otherwise Wine would offer to download .NET and a browser engine.
    need wine env -u DISPLAY WINEDLLOVERRIDES=mscoree,mshtml= wineboot --init
    need wine wineserver --wait
  fi
  nothing_is_missing
}
