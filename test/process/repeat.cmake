# Runs PROGRAM TIMES times, and fails at the first run that does.
foreach(run RANGE 1 ${TIMES})
  execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status)
  if(status EQUAL 77)
    return()
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "Run ${run} of ${TIMES} ended with: ${status}")
  endif()
endforeach()
