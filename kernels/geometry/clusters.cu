/* A warp to a cluster. It snaps each vertex once, and culls the triangles whose box holds no
 * sample. Few are left of a dense mesh, so each lane holds on to one, through as many clusters as
 * it takes, until nearly all lanes can set theirs up together. */
#include "kernels/geometry/assemble.h"
#include "kernels/geometry/variants.cuh"
#include "kernels/raster/tiny.cuh"
#include "kernels/raster/triangle_writer.cuh"

enum {
    THREADS = 128,
    WARPS = THREADS / RS_WARP,
    RESIDENT_BLOCKS = 6, /* 80 registers; 7 is a twentieth slower, and 8 spills */
    ENOUGH_FACES = 24,   /* filling the last lanes would cost more than they save */
    PREFETCHED_BYTES = 64,
    VERTICES_PER_LANE = RS_CLUSTER_VERTICES / RS_WARP,
    TRIANGLES_PER_LANE = RS_CLUSTER_TRIANGLES / RS_WARP
};

struct warp_scratch {
    rs_vertex vertices[RS_CLUSTER_VERTICES];
    uint32_t cells[RS_CLUSTER_VERTICES];
    uint8_t corners[3][RS_CLUSTER_TRIANGLES], survivors[RS_CLUSTER_TRIANGLES];
    rs_triangle queued[RS_HELD_TRIANGLES];
};

/* A lane's share of a cluster. */
struct lane_share {
    rs_vertex vertices[VERTICES_PER_LANE];
    uint32_t corners[3]; /* a byte for each of its triangles */
};

RS_SHARED void snap_as_central(const rs_target *target, bool perspective,
                               const rs_vec3 projected[VERTICES_PER_LANE], lane_share *own,
                               warp_scratch *scratch) {
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++) {
        own->vertices[i] = rs_snap_in(target, perspective, projected[i]);
        own->vertices[i].inside = true;
        scratch->cells[i * RS_WARP + rs_lane()] = rs_vertex_cell(target, &own->vertices[i]);
    }
}

RS_SHARED bool is_central(const rs_target *target, const rs_vec3 projected[VERTICES_PER_LANE],
                          const lane_share *own) {
    uint32_t off_center = 0;
    bool in_front = true;
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++) {
        off_center |= rs_off_center(target, &own->vertices[i]);
        in_front &= projected[i].z >= 1;
    }
    return __all_sync(RS_ALL_LANES, in_front & (off_center >> RS_CENTRAL_BITS == 0));
}

/* Nearly all clusters are central, and culling knows that of most. */
RS_SHARED void snap_vertices(const rs_target *target, const rs_view_instance view_instance,
                             rs_cluster_ref ref, lane_share *own, warp_scratch *scratch) {
    rs_vec3 projected[VERTICES_PER_LANE];
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++)
        projected[i] =
            rs_project(&view_instance, rs_cluster_position(ref.cluster, i * RS_WARP + rs_lane()));
    target->perspective ? snap_as_central(target, true, projected, own, scratch)
                        : snap_as_central(target, false, projected, own, scratch);
    if (!__any_sync(RS_ALL_LANES, ref.central) && !is_central(target, projected, own)) {
        RS_UNROLL
        for (int i = 0; i < VERTICES_PER_LANE; i++) {
            const uint32_t vertex = i * RS_WARP + rs_lane();
            own->vertices[i] = rs_snap_vertex(target, projected[i]);
            scratch->cells[vertex] = vertex * 0x10001; /* which culls only the spare triangles */
        }
    }
    __syncwarp();
}

/* Byte `index` of `corners` names the vertex. A dot product turns it into an address at once. */
RS_SHARED uint32_t cell_of(const warp_scratch *scratch, uint32_t corners, int index) {
    const uint32_t address =
        __dp4a(corners, 4U << 8 * index, (uint32_t)__cvta_generic_to_shared(scratch->cells));
    return *(const uint32_t *)__cvta_shared_to_generic(address);
}

/* Returns the number of survivors. Only if there are any does it fill the rest of the scratch. */
RS_SHARED uint32_t cull_triangles(const lane_share *own, warp_scratch *scratch) {
    bool survives[TRIANGLES_PER_LANE], any = false;
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++)
        any |= survives[i] = rs_cells_may_hold_sample(cell_of(scratch, own->corners[0], i),
                                                      cell_of(scratch, own->corners[1], i),
                                                      cell_of(scratch, own->corners[2], i));
    __syncwarp();
    if (!__any_sync(RS_ALL_LANES, any)) return 0;
    RS_UNROLL
    for (int i = 0; i < VERTICES_PER_LANE; i++)
        scratch->vertices[i * RS_WARP + rs_lane()] = own->vertices[i];
    RS_UNROLL
    for (int i = 0; i < 3; i++) ((uint32_t *)scratch->corners[i])[rs_lane()] = own->corners[i];
    uint32_t count = 0;
    RS_UNROLL
    for (int i = 0; i < TRIANGLES_PER_LANE; i++) {
        const uint32_t lanes = __ballot_sync(RS_ALL_LANES, survives[i]);
        if (survives[i])
            scratch->survivors[count + rs_rank_among(lanes)] = rs_lane() * TRIANGLES_PER_LANE + i;
        count += __popc(lanes);
    }
    __syncwarp();
    return count;
}

/* Returns the number of survivors among the triangles of the lanes that are `included`. */
RS_SHARED uint32_t open_cluster(const rs_assembly_args *assembly, rs_cluster_ref ref, bool included,
                                warp_scratch *scratch) {
    lane_share own;
    RS_UNROLL
    for (int i = 0; i < 3; i++)
        own.corners[i] = included ? ((const uint32_t *)ref.cluster->corners[i])[rs_lane()] : 0;
    snap_vertices(&assembly->raster.target, assembly->draw.view_instances[ref.view_instance], ref,
                  &own, scratch);
    return cull_triangles(&own, scratch);
}

/* The face that a lane holds. Its id is fetched only when it is sent, so nothing waits for it. */
struct held_face {
    rs_vertex a, b, c;
    rs_cluster_ref ref;
};

RS_SHARED bool pick_up(const rs_assembly_args *assembly, rs_cluster_ref ref,
                       const warp_scratch *scratch, held_face *held) {
    const rs_view_instance *instance = &assembly->draw.view_instances[ref.view_instance];
    rs_face face;
    const bool kept =
        rs_pick_face(assembly, instance, ref, scratch->corners, scratch->vertices, &face);
    *held = {face.a, face.b, face.c, ref};
    /* A packed mesh's numbers mostly take 16 bits. */
    rs_prefetch((const uint8_t *)rs_columns_of(ref.cluster) +
                ref.slot * (instance->packed ? 2 : 4));
    return kept;
}

/* For all but tiny opaque faces. */
RS_SHARED void send_face(const rs_assembly_args *assembly, rs_render_pass pass, bool wanted,
                         const rs_face *face, rs_triangle_writer *writer) {
    const rs_raster_args *raster = &assembly->raster;
    rs_triangle triangle;
    rs_size size = RS_SIZE_LARGE;
    wanted = wanted && rs_set_up_face(raster, face, &triangle, &size) == RS_VISIBLE;
    if (pass == RS_PASS_MASKED && wanted && size == RS_SIZE_TINY && !raster->queues_tiny) {
        rs_send_triangle(assembly, pass, size, &triangle);
        wanted = false;
    }
    rs_push_triangle(raster, writer, wanted, rs_queue_for(pass, size), &triangle);
}

RS_SHARED void send_held(const rs_assembly_args *assembly, rs_render_pass pass, bool holds,
                         const held_face *held, rs_triangle_writer *writer) {
    const rs_cluster_ref ref = held->ref;
    const rs_view_instance *view_instance = &assembly->draw.view_instances[ref.view_instance];
    const bool packed = assembly->draw.scene.has_packed_meshes && view_instance->packed;
    uint32_t number = 0;
    if (holds) {
        __builtin_assume(__isGlobal(ref.cluster));
        number = rs_triangle_in_slot(ref.cluster, packed, ref.slot);
    }
    const rs_face face = {held->a, held->b, held->c, view_instance->first_id + number,
                          view_instance->mirrored};
    const rs_raster_args *raster = &assembly->raster;
    const rs_rect bounds = rs_face_bounds(&face);
    const bool tiny = holds & !raster->queues_tiny & (pass == RS_PASS_OPAQUE) &
                      rs_is_tiny(raster, rs_lattice_lines(&raster->target, bounds));
    if (__any_sync(RS_ALL_LANES, holds & !tiny))
        send_face(assembly, pass, holds & !tiny, &face, writer);
    if (__any_sync(RS_ALL_LANES, tiny)) rs_draw_tiny(&raster->target, tiny, &face, bounds);
}

/* How the warps share the queue. In a last round that would leave most of them idle, two or
 * four share each cluster. */
struct schedule {
    uint32_t whole, turns; /* the clusters before that round; and those with the shares in it */
    uint32_t share_bits;
};

RS_SHARED schedule schedule_for(uint32_t length) {
    const uint32_t warps = rs_warps_in_grid(), rest = length % warps;
    const uint32_t bits = (4 * rest <= warps) + (2 * rest <= warps);
    return {length - rest, length - rest + (rest << bits), bits};
}

RS_SHARED uint32_t index_in_queue(schedule plan, uint32_t turn) {
    return turn < plan.whole ? turn : plan.whole + ((turn - plan.whole) >> plan.share_bits);
}

RS_SHARED bool includes_lane(schedule plan, uint32_t turn) {
    return turn < plan.whole || ((turn ^ rs_lane()) & ((1U << plan.share_bits) - 1)) == 0;
}

/* A packed one's first header comes too. */
RS_SHARED void prefetch_cluster(const rs_cluster *cluster, bool may_be_packed) {
    if (rs_lane() < offsetof(rs_cluster, triangles) / PREFETCHED_BYTES + may_be_packed)
        rs_prefetch((const char *)cluster + rs_lane() * PREFETCHED_BYTES);
}

template <rs_render_pass PASS, bool ONE_SAMPLE = false>
static __global__ void __launch_bounds__(THREADS, PASS == RS_PASS_MASKED ? 4 : RESIDENT_BLOCKS)
    clusters_kernel(RS_ARGS rs_assembly_args given) {
    rs_assembly_args assembly = given; /* no real copy: it lets the compiler see constants */
    if (ONE_SAMPLE) rs_target_set_samples(&assembly.raster.target, 1);
    __shared__ warp_scratch scratches[WARPS];
    warp_scratch *scratch = &scratches[rs_warp_in_block()];
    const schedule plan = schedule_for(rs_queue_length(&assembly.clusters));
    if (blockIdx.x >= plan.turns) return;
    const rs_cluster_ref *queue = (const rs_cluster_ref *)assembly.clusters.entries;
    rs_triangle_writer writer = {scratch->queued};
    held_face held = {};
    bool holds = false;
    uint32_t turn = rs_warp_in_grid();
    /* The next entry, and then its cluster, are on their way while this one is drawn. */
    for (rs_cluster_ref next = queue[index_in_queue(plan, min(turn, plan.turns - 1))];
         turn < plan.turns;) {
        rs_cluster_ref ref = next;
        const bool included = includes_lane(plan, turn);
        turn += rs_warps_in_grid();
        if (turn < plan.turns) next = queue[index_in_queue(plan, turn)];
        __builtin_assume(__isGlobal(ref.cluster));
        int32_t waiting = open_cluster(&assembly, ref, included, scratch);
        prefetch_cluster(next.cluster, assembly.draw.scene.has_packed_meshes);
        while (waiting > 0) {
            const uint32_t idle = __ballot_sync(RS_ALL_LANES, !holds);
            const int32_t survivor = waiting - 1 - rs_rank_among(idle);
            waiting -= __popc(idle);
            if (!holds && survivor >= 0) {
                ref.slot = scratch->survivors[survivor];
                holds = pick_up(&assembly, ref, scratch, &held);
            }
            __syncwarp();
            if (__popc(__ballot_sync(RS_ALL_LANES, holds)) < ENOUGH_FACES) continue;
            send_held(&assembly, PASS, holds, &held, &writer);
            holds = false;
        }
    }
    if (__any_sync(RS_ALL_LANES, holds)) send_held(&assembly, PASS, holds, &held, &writer);
    rs_flush_block<WARPS>(&assembly.raster, &writer);
}

rs_launch rs_clusters_launch(const void *arguments) {
    const rs_assembly_args *assembly = (const rs_assembly_args *)arguments;
    const bool one_sample = assembly->pass <= RS_PASS_LATE && assembly->raster.target.samples == 1;
    return {one_sample ? (const void *)clusters_kernel<RS_PASS_OPAQUE, true>
                       : RS_FOR_RENDER_PASS(clusters_kernel, assembly->pass),
            THREADS,
            {}};
}
