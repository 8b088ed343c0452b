/* In place of window.c, in a build without SDL2. */
#include "app/util/text.h"
#include "app/viewer/display/window.h"

display *window_open(uint32_t width, uint32_t height) {
    (void)width, (void)height;
    say("this build has no window, which needs SDL2 (libsdl2-dev); --web shows the viewer in a "
        "browser");
    return NULL;
}
