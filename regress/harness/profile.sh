# shellcheck shell=bash disable=SC2034
# The platform profiles, with the far host in place of Azure. Needs network.sh.

WIRESERVER=198.51.100.16 METADATA=198.51.100.254
PLATFORM4=198.51.100.30 STORAGE4=198.51.100.31

# profile_swap FOLDER replaces the Azure addresses in the profiles in that
# folder. The echo port replaces the second port of the WireServer.
profile_swap() {
	local files=("$1"/*.profile)

	[ -e "${files[0]}" ] || return 0
	sed -Ei -e "s/^(root) [0-9.]+:/\1 $WIRESERVER:/" -e 's/:32526$/:7000/' \
	    -e "s/^(always) [0-9.]+:/\1 $METADATA:/" "${files[@]}"
}

# Has the scripted upstream answer for the platform's names.
profile_zone() {
	zone <<-EOF
		*github*.com 60 A $PLATFORM4
		*.ghe.com 60 A $PLATFORM4
		*.blob.core.windows.net 60 A $STORAGE4
	EOF
}

# account NUMBER prints the name of that storage account.
account() {
	echo "productionresultssa$1.blob.core.windows.net"
}
