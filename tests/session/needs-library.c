/* Finds libmarker.so only beside its own file. */
int marker_status (void);

int
main (void)
{
  return marker_status ();
}
