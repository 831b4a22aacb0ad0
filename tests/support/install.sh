# shellcheck shell=bash
# Sourced by the scripts that must work on a fresh machine.

# A virtual screen, a software Vulkan driver, and the libraries that the window loads at run time.
# shellcheck disable=SC2034
WINDOW_PACKAGES=(xvfb xauth xdotool imagemagick mesa-vulkan-drivers libvulkan1 libx11-xcb1 libxcursor1 libxi6
    libxkbcommon-x11-0 libfontconfig1)

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Not Debian or Ubuntu: going on as if this system's counterparts of these were installed: $*" >&2
        return
    fi
    local missing=() as_root=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

install_rust() {
    install_packages gcc libc6-dev
    export PATH="$PATH:$HOME/.cargo/bin"
    if ! command -v cargo >/dev/null; then
        install_packages curl ca-certificates
        curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --no-modify-path
    fi
}
