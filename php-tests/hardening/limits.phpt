--TEST--
A timeout or memory_limit during any function is an ordinary fatal error, and nothing stays locked
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die("skip needs PHP's own allocator"); ?>
--FILE--
<?php
require __DIR__ . '/../check.inc';

$names = ['inspect', 'dump', 'scope', 'snapshot', 'holders', 'predict_unset', 'trace_copies', 'verify', 'explain'];
$php = php_command() . ' -d zvalscope.trace_copies=1 -d display_errors=0 -d log_errors=0';
foreach (['time' => 'Maximum execut', 'memory' => 'Allowed memory'] as $limit => $error) {
    foreach ($names as $name) {
        $printed = [];
        exec("$php " . escapeshellarg(__DIR__ . '/limits.inc') . " $limit $name 2>&1", $printed, $status);
        check([255, ["$error, then 9 calls"]], [$status, $printed], "$limit in $name");
    }
}
echo $checks, " checks\n";
?>
--EXPECT--
18 checks
