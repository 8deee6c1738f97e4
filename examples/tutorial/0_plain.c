/* The start: raw driver calls alone. */
#include "tutorial/plain.h"

int main(void) {
  struct plain *plain = plain_open();
  plain_brighten(plain);
  plain_clear(plain);
  plain_count(plain);
  plain_check_and_close(plain);
}
