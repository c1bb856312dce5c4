--TEST--
The leaks and cycles in cases/ are seen as their docblocks say
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs memory_get_usage()');
--FILE--
<?php
require __DIR__ . '/../check.inc';

$options = '-d auto_append_file=' . escapeshellarg(__DIR__ . '/cases.inc');
foreach ([...glob(__DIR__ . '/../cases/leak-*.php'), ...glob(__DIR__ . '/../cases/cycle-*.php')] as $case) {
    if (basename($case) !== 'leak-weakmap-value-key.php') {
        echo '# ', basename($case), "\n", run_php($options, $case);
    }
}

$chain = '$notes{WeakMap value}->subject';
$collectable = "refcount 1, garbage: $chain\nPayload, Note: Cycle of 2 members: Payload{WeakMap value}->subject\n"
    . "Waiting for the collector. Cut Note->subject.\n";
check(PHP_VERSION_ID < 80300 ? "refcount 1: $chain\n" : $collectable, run_php($options, __DIR__ . '/../cases/leak-weakmap-value-key.php'));
--EXPECT--
# leak-autoload-and-shutdown.php
refcount 2: {autoloaders}[0]{closure at leak-autoload-and-shutdown.php:22 captures $kernel} | {shutdown functions}[0]{argument 1}
# leak-exception-trace.php
refcount 1: $failures[0]->previous->trace[0]['args'][0]
# leak-listener-this.php
refcount 1: $bus->listeners['finish'][0]{closure at leak-listener-this.php:23 binds $this}
refcount 1: $bus->listeners['finish'][1]{closure at leak-listener-this.php:23 binds $this}
refcount 1: $bus->listeners['finish'][2]{closure at leak-listener-this.php:23 binds $this}
# leak-static-cache.php
refcount 1: Lookup::$memo['job-1']->value
refcount 1: Lookup::$memo['job-2']->value
refcount 1: Lookup::$memo['job-3']->value
# cycle-closure-this.php
refcount 1, garbage: {garbage}->format{closure at cycle-closure-this.php:17 binds $this}
Payload, Closure: Cycle of 2 members: Payload->format{closure at cycle-closure-this.php:17 binds $this}
Waiting for the collector. Cut Payload->format.
# cycle-exception-trace.php
refcount 1, garbage: {garbage}->error->trace[0]['args'][0]
Payload, RuntimeException, array, array, array: Cycle of 5 members: Payload->error->trace[0]['args'][0]
Waiting for the collector. Cut Payload->error.
# cycle-futile-runs.php
refcount 1: $points[0]
refcount 1: $points[1]
refcount 1: $points[2]
Garbage: no cycles found.
Collector: 2 runs freed nothing; 5,000 roots buffered, it runs at 30,001.
  Its runs have been futile: they scan live data, which takes time and frees nothing.
# cycle-late-destructor.php
refcount 1, garbage: {garbage}->session->link
Payload, Session: Cycle of 2 members: Payload->session->link
Waiting for the collector. Cut Session->link.
Payload::$closed is 0
# cycle-parent-child.php
refcount 3, garbage: {garbage}->pages[0]->owner | {garbage}->pages[1]->owner | {garbage}->pages[2]->owner
Payload, Page, Page, Page, array: Cycle of 5 members: Payload->pages[0]->owner
Waiting for the collector. Cut Page->owner.
