/* Linked only with AddressSanitizer. GLib makes its table of quarks while it is loaded, and leaks
 * it on purpose once a program outgrows it. A suppression cannot tell that from any other
 * g_malloc(), so nothing that libraries allocate before our own constructors run counts as a leak.
 */
#include <sanitizer/lsan_interface.h>

__attribute__ ((section (".preinit_array"),
                used)) static void (*const before_libraries) (void) = __lsan_disable;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  __lsan_enable ();
}
