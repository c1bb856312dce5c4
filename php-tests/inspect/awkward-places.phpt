--TEST--
Looking and tracing work from awkward places, and on an instance of every internal class that can be made
--INI--
zvalscope.trace_copies=1
--FILE--
<?php
use function ZvalScope\{dump, inspect, refcount, scope, trace_copies};

function look(mixed $value): bool
{
    ob_start();
    dump($value, 5);
    $graph = scope(5);
    $texts = [ob_get_clean(), $graph->text(), $graph->json(), $graph->svg(), (string) inspect($value)];
    // The other holder lies deep, so the search passes through the value on its way.
    $copies = trace_copies(function () use ($value) {
        $hidden = new SplObjectStorage();
        $hidden[$hidden] = [[[[[$list = range(1, 1000)]]]]];
        $list[] = 1;
        unset($hidden[$hidden]);
    });
    return !in_array('', $texts) && refcount($value) > 0 && $copies->count === 1;
}

function report(string $place, mixed $value): void
{
    echo $place, ': ', look($value) ? 'fine' : 'wrong', "\n";
}

final class Subject
{
    public int $unset;
    public $peer;

    public function __construct(private string $place) { if ($place === 'half-built') report('constructor', $this); }
    public function __destruct() { report($this->place, $this); }
}

new Subject('half-built');
$array = [new Subject('while its array is freed'), range(1, 3)];
$array = null;
$ring = new Subject('during a collection');
$ring->peer = [$ring];
$ring = null;
gc_collect_cycles();
try {
    (function () { $local = new Subject('while an exception unwinds'); throw new Exception(); })();
} catch (Exception) {
}
set_error_handler(fn () => report('error handler', debug_backtrace()));
$list = range(1, 3);
$list[$undefined . 'x'] = 1;
restore_error_handler();
usort($list, function () { static $once; $once ??= report('comparison', $GLOBALS) ?? true; return 0; });

set_error_handler(fn () => true);
$made = 0;
foreach (get_declared_classes() as $name) {
    $class = new ReflectionClass($name);
    foreach ($class->isInternal() ? [$class->newInstanceWithoutConstructor(...), $class->newInstance(...)] : [] as $make) {
        try {
            $object = $make();
        } catch (Throwable) {
            continue;
        }
        $made++;
        look($object) or print "$name: wrong\n";
    }
}
restore_error_handler();
var_dump($made > 100);

register_shutdown_function(fn () => report('shutdown function', $list));
$last = new Subject('at the end of the request');
--EXPECT--
constructor: fine
half-built: fine
while its array is freed: fine
during a collection: fine
while an exception unwinds: fine
error handler: fine
comparison: fine
bool(true)
shutdown function: fine
at the end of the request: fine
