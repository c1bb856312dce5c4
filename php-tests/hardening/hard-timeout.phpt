--TEST--
A call that outlasts both the time limit and hard_timeout ends in an ordinary fatal error
--INI--
hard_timeout=1
memory_limit=-1
--FILE--
<?php
/** Its text is slow for its size: each slot spells a long path to the one object. */
function graph_of(int $slots): ZvalScope\Graph
{
    $value = array_fill(0, $slots, new stdClass());
    for ($level = 0; $level < 22; $level++) {
        $value = array_chunk($value, 50);
    }
    return ZvalScope\scope(24);
}

function seconds_of_work(): float
{
    $used = getrusage();
    return $used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec'] + ($used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec']) / 1e6;
}

// Sizes the graph so that one call takes about two seconds, on any machine.
$graph = graph_of(20_000);
$start = seconds_of_work();
$graph->text();
$graph = graph_of((int) (20_000 * 2 / (seconds_of_work() - $start)));

register_shutdown_function(fn () => print "shut down\n");
set_time_limit(1);
for ($start = seconds_of_work(); seconds_of_work() < $start + 0.9;);
for (;;) {
    $graph->text();
}
?>
--EXPECTF--
Fatal error: Maximum execution time of 1 second exceeded in %s on line %d
shut down
