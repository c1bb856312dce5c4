--TEST--
A traced program has the same output, refcounts, roots and memory as an untraced one
--FILE--
<?php
require __DIR__ . '/../check.inc';

$script = tempnam(sys_get_temp_dir(), 'zvalscope');
$report = "$script.json";
$programs = [...glob(__DIR__ . '/../cases/{copy,ref}-*.php', GLOB_BRACE), ...glob(__DIR__ . '/../../examples/*.php')];
$copies = 0;
foreach ($programs as $program) {
    file_put_contents($script, '<?php $before = memory_get_usage(); require ' . var_export($program, true) . ';
        echo memory_get_usage() - $before, " ", gc_status()["roots"], "\n", ZvalScope\scope(9);');
    $traced = run_php("-d zvalscope.trace_copies=1 -d zvalscope.copy_report_file=$report", $script);
    check(run_php('', $script), $traced, basename($program));
    $copies += json_decode(file_get_contents($report))->count;
}
unlink($script);
unlink($report);
var_dump($checks >= 30, $copies >= 200);
--EXPECT--
bool(true)
bool(true)
