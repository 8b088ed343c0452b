/* Cameras to and from OpenCV's intrinsics and pose. */
#include "kernels/scene/camera_pose.h"
#include "scene/camera.h"

static rs_dvec3 row_of(const double matrix[16], int row) {
    return (rs_dvec3){matrix[row], matrix[4 + row], matrix[8 + row]};
}

bool rs_camera_from_opencv(const rs_opencv_camera *opencv, rs_camera *camera, rs_error *err) {
    if (!rs_given(opencv, err) || !rs_given(camera, err)) return false;
    const double width = opencv->width, height = opencv->height, *pose = opencv->world_to_camera;
    if (width == 0 || height == 0)
        return rs_fail(err, RS_ERR_ARGUMENT, "intrinsics need the image's width and height");
    if (!(opencv->fx > 0 && opencv->fy > 0 && isfinite(opencv->fx + opencv->fy)))
        return rs_fail(err, RS_ERR_ARGUMENT, "fx and fy are %g and %g; use positive numbers",
                       opencv->fx, opencv->fy);
    const rs_camera_pose rigid = {{row_of(pose, 0), row_of(pose, 1), row_of(pose, 2)},
                                  rs_dvec3_load(pose + 12)};
    if (!rs_is_rotation(rigid.rows) || !(rs_dlength(row_of(pose, 3)) < 1e-2))
        return rs_fail(err, RS_ERR_ARGUMENT,
                       "the pose scales, shears, mirrors or is transposed; it must be a rotation "
                       "and a translation");

    const double right = opencv->cx + 0.5 - width / 2, down = opencv->cy + 0.5 - height / 2;
    /* A pose does not tell which way is up in the scene. */
    rs_camera made = {.stretch = opencv->fx / opencv->fy,
                      .skew = opencv->skew / opencv->fy,
                      .environment_up = {0, 1, 0},
                      .lens = opencv->lens};
    rs_dvec3 eye = rs_eye_of(&rigid);
    if (opencv->orthographic) {
        made.ortho_height = height / opencv->fy;
        eye = rs_dsub(eye,
                      rs_dadd(rs_dscale(row_of(pose, 0), (right - made.skew * down) / opencv->fx),
                              rs_dscale(row_of(pose, 1), down / opencv->fy)));
    } else {
        made.fov_degrees = atan(height / 2 / opencv->fy) * (360 / M_PI);
        made.shift[0] = right / width;
        made.shift[1] = down / height;
    }
    rs_dvec3_store(made.eye, eye);
    rs_dvec3_store(made.target, rs_dadd(eye, row_of(pose, 2)));
    rs_dvec3_store(made.up, rs_dscale(row_of(pose, 1), -1));
    if (!rs_camera_resolve(&made, err)) return false;
    *camera = made;
    return true;
}

bool rs_camera_to_opencv(const rs_camera *camera, uint32_t width, uint32_t height,
                         rs_opencv_camera *opencv, rs_error *err) {
    rs_camera lens;
    if (!rs_given(opencv, err) || !rs_camera_resolve_placed(camera, &lens, err)) return false;
    if (width == 0 || height == 0)
        return rs_fail(err, RS_ERR_ARGUMENT, "intrinsics need the image's width and height");
    rs_camera_fit(&lens, width, height);
    const bool orthographic = lens.ortho_height > 0;
    const double fy =
        height / (orthographic ? lens.ortho_height : 2 * tan(rs_radians(lens.fov_degrees) / 2));
    *opencv = (rs_opencv_camera){.width = width,
                                 .height = height,
                                 .fx = fy * lens.stretch,
                                 .fy = fy,
                                 .cx = width * (0.5 + lens.shift[0]) - 0.5,
                                 .cy = height * (0.5 + lens.shift[1]) - 0.5,
                                 .world_to_camera = {[15] = 1},
                                 .orthographic = orthographic,
                                 .skew = fy * lens.skew,
                                 .lens = lens.lens};
    const rs_camera_axes axes = rs_camera_axes_of(&lens);
    const rs_dvec3 rows[3] = {axes.right, rs_dscale(axes.up, -1), axes.forward};
    for (int i = 0; i < 3; i++) {
        const double row[4] = {rows[i].x, rows[i].y, rows[i].z,
                               -rs_ddot(rows[i], rs_dvec3_load(lens.eye))};
        for (int j = 0; j < 4; j++) opencv->world_to_camera[4 * j + i] = row[j] + 0.0; /* no -0 */
    }
    return true;
}
