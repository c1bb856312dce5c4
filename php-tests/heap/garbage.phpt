--TEST--
Garbage that waits is told from garbage that has leaked, and from what may be alive
--FILE--
<?php
use function ZvalScope\snapshot;

final class Ring { public $next; public $other; }
function ring(): Ring { $ring = new Ring(); $ring->next = $ring; return $ring; }
function show(): void { foreach (snapshot()->cycles() as $cycle) echo preg_replace('/, [\d,.]+ \w+:/', ':', $cycle); }

echo "# held only by an unknown holder\n";
$magic = new class { public function __set(string $name, mixed $value): void { unset($value); show(); } };
$magic->property = ring();

echo "# released\n";
show();
gc_collect_cycles();

echo "# two kinds of edge\n";
$ring = ring();
$ring->other = new Ring();
$ring->other->other = $ring;
unset($ring);
show();
gc_collect_cycles();

echo "# a suspended fiber that holds itself\n";
(new Fiber(function () { $self = Fiber::getCurrent(); Fiber::suspend(); }))->start();
show();
gc_collect_cycles();

echo "# through a resource\n";
$ring = new Ring();
$ring->other = stream_context_create(['own' => ['ring' => $ring]]);
unset($ring);
[$node] = snapshot()->instancesOf(Ring::class);
var_dump($node->isGarbage, gc_collect_cycles());
echo $node->holders()[0], "\n";

echo "# arrays alone\n";
var_dump(snapshot()->unreachedRoots);
$array = [];
$array[0] = &$array;
unset($array);
var_dump(snapshot()->unreachedRoots);
echo strstr((string) snapshot(), '  No holder');

echo "# never buffered\n";
echo shell_exec(escapeshellarg(PHP_BINARY) . ' ' . getenv('TEST_PHP_EXTRA_ARGS') . ' -d zend.enable_gc=0 -r ' . escapeshellarg(
    '$a = new stdClass(); $a->a = $a; $weak = WeakReference::create($a); unset($a);
    var_dump(ZvalScope\snapshot()->cycles()[0]->isWaiting, gc_collect_cycles());
    $weak->get()->a = null;',
));
--EXPECT--
# held only by an unknown holder
# released
Cycle of 1 member: Ring->next
Waiting for the collector. Cut Ring->next.
# two kinds of edge
Cycle of 2 members: Ring->next
Waiting for the collector. Cut Ring->next and Ring->other.
# a suspended fiber that holds itself
Cycle of 1 member: Fiber{{closure}: $self}
Waiting for the collector. Cut {closure}: $self.
# through a resource
bool(false)
int(0)
{cycle through a resource}
# arrays alone
int(0)
int(1)
  No holder leads to 1 root: cycles of arrays alone, or data in an extension.
# never buffered
bool(false)
int(0)
