/* In place of the rest of this folder, in a build without libwebsockets. */
#include "app/util/text.h"
#include "app/viewer/web/web.h"

display *web_open(const web_options *options, web_address *reached_at) {
    (void)options, (void)reached_at;
    say("this build cannot show the viewer in a browser, which needs libwebsockets "
        "(libwebsockets-dev)");
    return NULL;
}
