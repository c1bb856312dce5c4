--TEST--
The heap can be walked from places where the engine is halfway through something
--FILE--
<?php
use function ZvalScope\{holders, predict_unset, snapshot};

function look(string $place): string
{
    $probe = new stdClass();
    $snapshot = snapshot();
    $isRight = str_starts_with((string) $snapshot, 'Heap: ')
        && array_map(strval(...), holders($probe)) === ['look(): $probe']
        && predict_unset($probe)->freedBytes > 0;
    echo $place, $isRight ? '' : ' went wrong', "\n";
    return '';
}

final class Looks
{
    public $self;

    public function __construct(public string $place, public mixed $held = null) {}
    public function __destruct() { look($this->place); }
}

function text(): string { return str_repeat('x', 50); }
function three(mixed ...$arguments): void {}

$array = [text(), new Looks('an array being freed'), text()];
unset($array);
$object = new Looks('a destructor', [text(), new Looks('an object being freed')]);
unset($object);
(function () { $text = [text()]; $looks = new Looks('a frame being left'); })();
(function () {
    foreach ([new Looks('a return from two loops'), 1] as $outer) {
        unset($outer);
        foreach ([[text()], 2] as $inner) {
            unset($inner);
            return;
        }
    }
})();
try {
    three([text()], new Looks('a call being unwound'), [[text()], new Looks('temporaries being unwound'), throw new Error()]);
} catch (Error) {
}
function started(object $coroutine): object { $coroutine instanceof Fiber ? $coroutine->start() : $coroutine->current(); return $coroutine; }
function swallow(): void { try { throw new Error(); } catch (Error) {} }
try {
    three(
        [text()],
        new class { public function __destruct() { swallow(); look('unwinding, after another exception'); } },
        started((function () { try { yield; } finally { swallow(); look('a generator being unwound'); } })()),
        started(new Fiber(function () { try { Fiber::suspend(); } finally { swallow(); look('a fiber being unwound'); } })),
        throw new Error(),
    );
} catch (Error) {
}
(function () {
    try {
        return [text(), new Looks('a return being discarded')];
    } finally {
        return 0;
    }
})();

set_error_handler(fn () => look('an error handler') === '');
three(text(), $undefined);
three(first: text(), second: $undefined);
restore_error_handler();
spl_autoload_register(function (string $class) { look('an autoloader'); eval("class $class {}"); });
three(text(), new Loaded(text()));
$sorted = [[text()], [text()]];
usort($sorted, fn () => (int) look('a sort'));
three(text(), ...(function () { yield text(); yield look('an unpacking'); })());
"{$sorted[0][0]} and {$sorted[(int) look('a rope')][0]}";

$ring = new Looks('a collection', [text()]);
$ring->self = $ring;
unset($ring);
gc_collect_cycles();

final class Stream
{
    public $context;

    public function stream_open(): bool { return true; }
    public function stream_close(): void { look('garbage being freed'); }
}
stream_wrapper_register('looks', Stream::class);
$ring = (object) ['first' => [text()]];
$ring->list = [$ring, [text()], fopen('looks://', 'r')];
unset($ring);
gc_collect_cycles();

$generator = (function () { try { yield [text()]; } finally { look('a generator being destroyed'); } })();
$generator->current();
unset($generator);
$generator = (function () { $text = [text()]; $looks = new Looks('a generator being closed'); yield; })();
$generator->current();
unset($generator);
$fiber = new Fiber(function () { try { Fiber::suspend(); } finally { look('a fiber being destroyed'); } });
$fiber->start();
unset($fiber);
(new Fiber(fn () => (new Fiber(fn () => look('a fiber in a fiber')))->start()))->start();
(fn () => look('Closure::call()'))->call(new class {});

final class Half
{
    public int $unset;

    public function __construct() { look('a constructor'); }
    public function __wakeup(): void { look('unserialize()'); }
}
unserialize(serialize([new Half(), text()]));
$list = new SplDoublyLinkedList();
$list[] = [text()];
$list[] = new Looks('a list being freed');
unset($list);
$map = new WeakMap();
$map[$key = new stdClass()] = new Looks('a weak entry being removed');
unset($key);

register_shutdown_function(look(...), 'a shutdown function');
set_exception_handler(fn () => look('an exception handler'));
$last = new Looks('the end of the script');
throw new Exception();
--EXPECT--
an array being freed
a destructor
an object being freed
a frame being left
a return from two loops
a call being unwound
temporaries being unwound
unwinding, after another exception
a generator being unwound
a fiber being unwound
a return being discarded
an error handler
an error handler
an autoloader
a sort
an unpacking
a rope
a collection
garbage being freed
a generator being destroyed
a generator being closed
a fiber being destroyed
a fiber in a fiber
Closure::call()
a constructor
unserialize()
a list being freed
a weak entry being removed
an exception handler
a shutdown function
the end of the script
