/* Preloaded, this keeps a server on loopback. Debian 12's debuginfod has no option for that. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, const struct sockaddr *address, socklen_t size)
{
	struct sockaddr_in narrow;
	struct sockaddr_in6 wide;
	if (address->sa_family == AF_INET) {
		narrow = *(const struct sockaddr_in *)address;
		narrow.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		address = (const struct sockaddr *)&narrow;
	} else if (address->sa_family == AF_INET6) {
		wide = *(const struct sockaddr_in6 *)address;
		/* ::ffff:127.0.0.1, since the server takes both families on this one socket. */
		wide.sin6_addr = (struct in6_addr){.s6_addr = {[10] = 0xff, 0xff, 127, 0, 0, 1}};
		address = (const struct sockaddr *)&wide;
	}
	return (int)syscall(SYS_bind, fd, address, size);
}
