#include "base/exceptions.h"

#include <evq/compiler.h>

#ifdef EVQI_CAN_STOP_EXCEPTIONS
/* A thread that exits or is cancelled unwinds without a search, and may pass. */
__attribute__((used)) _Unwind_Reason_Code evqi_personality(int version, _Unwind_Action actions,
                                                           _Unwind_Exception_Class kind,
                                                           struct _Unwind_Exception *exception,
                                                           struct _Unwind_Context *context) {
    (void)version, (void)kind, (void)exception, (void)context;
    return actions & _UA_SEARCH_PHASE ? _URC_FATAL_PHASE1_ERROR : _URC_CONTINUE_UNWIND;
}
#endif
