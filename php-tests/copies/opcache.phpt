--TEST--
Counts are the same under opcache, whose shared code is never written to
--SKIPIF--
<?php require __DIR__ . '/../check.inc'; if (zend_extension('opcache') === null) die('skip no opcache');
--FILE--
<?php
require __DIR__ . '/../check.inc';

echo run_php(with_opcache('disable') . ' -d opcache.protect_memory=1 -d zvalscope.trace_copies=1', __DIR__ . '/constructs.inc');

// Code that was cached with the hooks must not be run without them, nor the other way round.
$folder = sys_get_temp_dir() . '/' . uniqid('zvalscope');
mkdir($folder);
$cached = with_opcache('disable') . " -d opcache.file_cache=$folder -d opcache.file_cache_only=1";
echo run_php("$cached -d zvalscope.trace_copies=1", __DIR__ . '/constructs.inc');
echo str_contains(run_php($cached, __DIR__ . '/constructs.inc'), 'needs zvalscope.trace_copies=1') ? "refused\n" : "crashed\n";
echo run_php("$cached -d zvalscope.trace_copies=1", __DIR__ . '/constructs.inc');
exec('rm -r ' . escapeshellarg($folder));
--EXPECT--
118 checks
118 checks
refused
118 checks
