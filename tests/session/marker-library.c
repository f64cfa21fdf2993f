/* Leaves a file behind when it is loaded, to show whether any of a program's code ran. */
#include <fcntl.h>
#include <unistd.h>

int marker_status (void);

__attribute__ ((constructor)) static void
leave_marker (void)
{
  close (creat ("marker", 0600));
}

int
marker_status (void)
{
  return 7;
}
