/* The animation, and the time within it. */
#include <math.h>
#include <stdio.h>

#include "app/viewer/panels/contents.h"

static const float NAME_SHARE = 0.2F; /* of the width */

/* The rest pose comes first, which its number plus one gives. */
static const char *animation_name(const void *scene, uint32_t index, char room[GUI_NAME_SIZE]) {
    return playback_name(scene, index - 1, room, GUI_NAME_SIZE);
}

void time_bar(session *shown) {
    playback *player = &shown->playback;
    const rs_scene *scene = shown->model->scene;
    if (gui_icon_button(player->playing ? GUI_PAUSE : GUI_PLAY)) playback_toggle(player, scene);
    gui_same_line();
    uint32_t index = player->moment.animation + 1;
    const float width = floorf(fmaxf(NAME_SHARE * gui_width_left(), 4 * gui_row_height()));
    if (gui_choice("animation", &index,
                   (gui_items){shown->info.animations + 1, animation_name, scene, ""}, width))
        *player = (playback){.moment = {index - 1, 0}, .playing = player->playing && index > 0};
    gui_same_line();
    const double duration = moment_duration((moment){index ? index - 1 : 0, 0}, scene);
    double seconds = index ? player->moment.seconds : 0;
    char format[GUI_NAME_SIZE];
    (void)snprintf(format, sizeof format, "%%.2f of %.2f s", duration);
    if (gui_slider("time", &seconds, (gui_range){0, duration, format, false}) && duration > 0)
        playback_seek(player, scene, fmin(1, seconds / duration));
    player->scrubbing = gui_is_held();
}
