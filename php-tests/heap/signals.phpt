--TEST--
A signal handler is named as a holder, also while it is being replaced
--SKIPIF--
<?php if (!extension_loaded('pcntl')) die('skip no pcntl'); ?>
--FILE--
<?php
use function ZvalScope\holders;

class Worker
{
    public function stop() {}
    public function listen() { pcntl_signal(SIGINT, function () {}); }
    public function __destruct() { echo 'destructor: ', implode(' | ', holders($this)), "\n"; }
}

$worker = new Worker();
pcntl_signal(SIGTERM, [$worker, 'stop']);
$worker->listen();
$weak = WeakReference::create($worker);
unset($worker);
echo implode("\n", holders($weak->get())), "\n";
pcntl_signal(SIGINT, SIG_DFL);
pcntl_signal(SIGTERM, SIG_IGN);
echo "replaced\n";
?>
--EXPECT--
{signal handlers}[15][0]
{signal handlers}[2]{closure at signals.php:7 binds $this}
destructor: {unknown holder}
replaced
