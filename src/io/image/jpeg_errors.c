#include "io/image/jpeg_errors.h"

static void fail(j_common_ptr codec) {
    longjmp(((rs_jpeg_errors *)codec->err)->on_failure, 1);
}

/* Other warnings, such as of stray bytes between markers, leave the pixels whole. */
static void on_message(j_common_ptr codec, int level) {
    (void)level;
    const int code = codec->err->msg_code;
    if (code == JWRN_JPEG_EOF) ((rs_jpeg_errors *)codec->err)->passed_end = true;
    if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
        fail(codec);
}

struct jpeg_error_mgr *rs_jpeg_errors_init(rs_jpeg_errors *errors) {
    struct jpeg_error_mgr *manager = jpeg_std_error(&errors->manager);
    manager->error_exit = fail;
    manager->emit_message = on_message;
    errors->passed_end = false;
    return manager;
}
