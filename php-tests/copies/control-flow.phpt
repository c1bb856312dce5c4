--TEST--
Nested traces, exceptions, generators, fibers and exit
--INI--
zvalscope.trace_copies=1
--FILE--
<?php
use function ZvalScope\{start_copy_trace, stop_copy_trace, trace_copies};

function copy_once(): void
{
    $a = range(1, 100);
    $b = $a;
    $b[] = 1;
}

$outer = trace_copies(function () {
    copy_once();
    echo 'inner ', trace_copies('copy_once')->count, "\n";
    try {
        trace_copies(function () { copy_once(); throw new LogicException('passes through'); });
    } catch (LogicException $error) {
        echo $error->getMessage(), "\n";
    }
    try {
        stop_copy_trace();
    } catch (ZvalScope\Exception $error) {
        echo $error->getMessage(), "\n";
    }
});
echo "outer $outer->count at {$outer->sites[0]->function}, shared with {$outer->sites[0]->sharedWith}\n";

function generator(array $held): Generator { yield; }
$list = range(1, 100);
$generator = generator($list);
echo trace_copies(function () use (&$list) { $list[] = 1; })->sites[0]->sharedWith, "\n";

// Traces in fibers may end in any order.
$fibers = [];
foreach (['first', 'second'] as $name) {
    $fibers[] = $fiber = new Fiber(function () use ($name) {
        $count = trace_copies(function () { copy_once(); Fiber::suspend(); })->count;
        echo "$name $count\n";
    });
    $fiber->start();
}
array_map(fn (Fiber $fiber) => $fiber->resume(), $fibers);

$abandoned = new Fiber(fn () => trace_copies(fn () => Fiber::suspend()));
$abandoned->start();
unset($abandoned);

start_copy_trace();
register_shutdown_function(function () { echo 'after exit ', stop_copy_trace()->count, "\n"; });
trace_copies(function () { copy_once(); exit; });
echo "not reached\n";
--EXPECT--
inner 1
passes through
no trace is running: call start_copy_trace() first
outer 3 at copy_once, shared with copy_once(): $a
$generator{generator generator(): $held}
first 2
second 1
after exit 1
