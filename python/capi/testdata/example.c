// Cleans an impulse out of a sine.
#include <math.h>
#include <stdio.h>

#include "rffbank.h"

int main(void) {
  static float samples[2000];
  for (int row = 0; row < 2000; row++) samples[row] = sin(0.1 * row);
  samples[1500] = 50;

  const char *request =
      "{\"action\": \"run\", \"args\": [\"clean\", \"x\", \"--output=output\"], \"outputs\": [\"output\"],"
      " \"input\": {\"type\": \"<f4\", \"rows\": 2000, \"columns\": 1, \"row_stride\": 4, \"column_stride\": 4}}";
  rffbank_call call = rffbank_new(request, samples, sizeof samples, 0);
  while (!rffbank_wait(call, 100, NULL, NULL)) continue;

  float *cleaned = rffbank_take(call, "output");
  if (!cleaned) {
    fprintf(stderr, "%s\n", rffbank_reply(call));
    return 1;
  }
  rffbank_release(call);
  printf("%.1f became %.1f\n", samples[1500], cleaned[1500]);
  rffbank_free(cleaned);
  return 0;
}
