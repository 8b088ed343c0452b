#include "io/points/laszip_shim.h"

#include <istream>
#include <laszip/laszip_api.h>
#include <memory>

namespace {

class memory_buffer : public std::streambuf {
  public:
    memory_buffer(const uint8_t *bytes, size_t size) {
        char *start = const_cast<char *>(reinterpret_cast<const char *>(bytes));
        setg(start, start, start + size);
    }

  protected:
    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode) override {
        const off_type size = egptr() - eback();
        const off_type base = from == std::ios::beg   ? 0
                              : from == std::ios::cur ? gptr() - eback()
                                                      : size;
        if (offset < -base || offset > size - base) return off_type(-1);
        setg(eback(), eback() + base + offset, egptr());
        return base + offset;
    }

    pos_type seekpos(pos_type position, std::ios::openmode mode) override {
        return seekoff(position, std::ios::beg, mode);
    }
};

void close_reader(laszip_POINTER reader) {
    laszip_close_reader(reader);
    laszip_destroy(reader);
}

} // namespace

// LASzip's functions return 0 for success.
rs_status rs_laszip_decode(const uint8_t *file, size_t size, size_t first, size_t end,
                           rs_laszip_sink *sink, void *context) try {
    memory_buffer buffer(file, size);
    std::istream stream(&buffer);
    laszip_POINTER reader = nullptr;
    if (laszip_create(&reader)) return RS_ERR_MEMORY;
    const std::unique_ptr<void, decltype(&close_reader)> owner(reader, close_reader);

    laszip_BOOL compressed = 0;
    laszip_point *point = nullptr;
    if (laszip_decompress_selective(reader, laszip_DECOMPRESS_SELECTIVE_Z |
                                                laszip_DECOMPRESS_SELECTIVE_RGB) ||
        laszip_open_reader_stream(reader, stream, &compressed) ||
        laszip_get_point_pointer(reader, &point) ||
        (first && laszip_seek_point(reader, laszip_I64(first))))
        return RS_ERR_FORMAT;
    for (size_t i = first; i < end; i++) {
        if (laszip_read_point(reader)) return RS_ERR_FORMAT;
        const int32_t position[3] = {point->X, point->Y, point->Z};
        sink(context, i, position, point->rgb);
    }
    return RS_OK;
} catch (const std::bad_alloc &) {
    return RS_ERR_MEMORY;
} catch (...) {
    return RS_ERR_FORMAT;
}
