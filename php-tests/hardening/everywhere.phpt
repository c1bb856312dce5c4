--TEST--
Every inspection and heap function works in every awkward place, and leaves its subject alone
--SKIPIF--
<?php if (!extension_loaded('pcntl')) die('skip no pcntl'); ?>
--FILE--
<?php
use ZvalScope\Snapshot;

use function ZvalScope\{dump, holders, inspect, predict_unset, refcount, scope, shares, snapshot};

function look(object $subject): bool
{
    $count = refcount($subject);
    ob_start();
    dump($subject);
    $graph = scope();
    $snapshot = snapshot();
    $snapshot->save($file = tempnam(sys_get_temp_dir(), 'zvalscope'), withValues: true);
    $loaded = Snapshot::load($file);
    unlink($file);
    $texts = [
        ob_get_clean(), $graph->text(), $graph->json(), $graph->svg(), (string) inspect($subject), (string) $loaded,
        implode(holders($subject)), implode($snapshot->largest(1)[0]->holders()),
    ];
    return !in_array('', $texts, true)
        && shares($subject, $subject)
        && predict_unset($subject)->freedBytes === 0
        && $loaded->since($snapshot)->groups === []
        && count($loaded->cycles()) === count($snapshot->cycles())
        && count($loaded->types()) === count($snapshot->types())
        && $snapshot->instancesOf($subject::class) !== []
        && refcount($subject) === $count;
}

function report(string $place, object $subject): void
{
    echo $place, look($subject) ? '' : ' went wrong', "\n";
}

final class Subject
{
    public int $unset;
    public $peer;

    public function __construct(private string $place) { $place === 'a destructor' && report('a constructor', $this); }
    public function __destruct() { report($this->place, $this); }
}

new Subject('a destructor');
$ring = new Subject('a collection');
$ring->peer = $ring;
$ring = null;
gc_collect_cycles();

set_error_handler(fn () => report('an error handler', new stdClass()));
echo $undefined;

if (pcntl_fork() === 0) {
    report('a forked child', new stdClass());
    exit;
}
pcntl_wait($status);
var_dump($status);

if (PHP_VERSION_ID >= 80400) {
    eval('class Hooked { public $virtual { get => print "a hook ran\n"; } public $backed = 1 { get => $this->backed + print "a hook ran\n"; } }');
    $class = new ReflectionClass('Hooked');
    $initialise = fn () => print "an initialiser ran\n";
    foreach ([new Hooked(), $class->newLazyGhost($initialise), $class->newLazyProxy($initialise)] as $index => $object) {
        look($object) or print "hooked or lazy object $index went wrong\n";
    }
}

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
        look($object) or print "$name went wrong\n";
    }
}
var_dump($made > 100);

register_shutdown_function(report(...), 'a shutdown function', new stdClass());
?>
--EXPECT--
a constructor
a destructor
a collection
an error handler
a forked child
int(0)
bool(true)
a shutdown function
