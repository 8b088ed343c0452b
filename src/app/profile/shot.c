#include "app/profile/shot.h"

#include <sys/param.h>

#include "app/profile/orbit.h"
#include "app/scene/settings.h"

enum { OPEN_ORBIT_FRAMES = 360 }; /* to a turn, when the number of frames is not known */

size_t shot_period(const record *run) {
    if (run->views->list.count) return run->views->list.count;
    return run->opts->given[FLAG_SECONDS] ? OPEN_ORBIT_FRAMES : run->opts->frames;
}

size_t shot_count(const record *run) {
    if (run->opts->given[FLAG_PLAY]) return run->frame_count;
    const bool moves = run->views->list.count || run->opts->given[FLAG_ORBIT];
    return moves ? MIN(run->frame_count, shot_period(run)) : 1;
}

double shot_seconds(const setup *job, const record *run, size_t frame) {
    if (!run->opts->given[FLAG_PLAY]) return job->start.seconds;
    return moment_advance(job->start, job->scene, (double)frame / PLAY_FPS).seconds;
}

bool shot_set_up(setup *job, const record *run, size_t frame) {
    const options *opts = run->opts;
    const size_t period = shot_period(run), turn = frame % period;
    if (opts->given[FLAG_PLAY] && !setup_pose(job, shot_seconds(job, run, frame))) return false;
    if (run->views->list.count) {
        job->view = view_sized(run->views, (uint32_t)turn, &job->view);
        job->view.camera = run->views->list.cameras[turn];
    } else if (opts->given[FLAG_ORBIT]) {
        job->view.camera = orbit_camera(run->view.camera, (double)turn / (double)period);
    } else {
        return settings_follow_camera(opts, job->scene, &job->view);
    }
    return true;
}

bool shot_draw(setup *job, const record *run, size_t frame, rs_frame_report *report) {
    if (!shot_set_up(job, run, frame) || !setup_draw(job)) return false;
    *report = rs_renderer_report(job->renderer);
    return true;
}
