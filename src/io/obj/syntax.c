#include "io/obj/syntax.h"

static bool ends_in_backslash(rs_text line) {
    while (line.at < line.end && (line.end[-1] == ' ' || line.end[-1] == '\t')) line.end--;
    return line.at < line.end && line.end[-1] == '\\';
}

rs_text rs_obj_statement(rs_text *text, size_t *lines) {
    rs_text line = rs_text_line(text);
    ++*lines;
    rs_text statement = line;
    if (!rs_obj_has_more(&statement)) return statement; /* a comment may end in a Windows folder */
    for (; ends_in_backslash(line); ++*lines) line = rs_text_line(text);
    return (rs_text){statement.at, line.end};
}

const char *rs_obj_statement_after(rs_text text) {
    rs_text_line(&text); /* only a part of one, so it cannot be judged */
    while (ends_in_backslash(rs_text_line(&text))) continue;
    return text.at;
}

rs_text rs_obj_name(rs_text statement) {
    rs_text_skip_blanks(&statement);
    rs_text name = {statement.at, statement.at};
    while (rs_text_skip_blanks(&statement)) {
        const rs_text word = rs_text_word(&statement);
        if (rs_text_is(word, "#")) break;
        name.end = word.end;
    }
    const bool quoted = rs_text_size(name) >= 2 && *name.at == '"' && name.end[-1] == '"';
    return quoted ? (rs_text){name.at + 1, name.end - 1} : name;
}
