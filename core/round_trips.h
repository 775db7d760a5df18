/* Round trips: the two hops of a Schur operator, with most links read from memory only once.
 *
 * The outward hop carries each cell's result straight back along the links that brought it, and
 * adds it to the neighbours' rooms. Cells are cut into runs that one thread takes in order, and
 * only the legs within a run go back, so no two threads add to one room. The homeward hop gathers
 * the other legs, and empties the room. The runs do not depend on the number of threads. */
#ifndef QL_CORE_ROUND_TRIPS_H
#define QL_CORE_ROUND_TRIPS_H

#include "core/batch.h"

typedef struct {
    uint32_t run_cells;
    ql_trip_legs *cells[2]; /* by parity */
    unsigned empty_rooms;   /* a bit for each member whose room holds zeros */
    bool under_way;
} ql_round_trips;

/* Once the operator has its halo and its steps. Leaves op->trips NULL where they would not pay. */
ql_status ql_round_trips_plan(ql_operator *op);
void ql_round_trips_free(ql_round_trips *trips);

/* Before a hop that could be that half of a round trip: gives what it is to be. */
ql_trip_half ql_round_trips_enter(const ql_operator *op, ql_trip_half half, unsigned members,
                                  ql_precision vectors, ql_precision links);

#endif
