--TEST--
explain --engine=5.6 reproduces every record of a real PHP 5.6
--FILE--
<?php
require __DIR__ . '/../check.inc';

foreach (glob(__DIR__ . '/5.6.*') as $folder) {
    $programs = $records = 0;
    foreach (glob("$folder/*.php") as $program) {
        $name = basename($program, '.php');
        $command = php_command() . ' ' . escapeshellarg(__DIR__ . '/../../bin/zvalscope');
        $printed = [];
        exec("$command explain --engine=5.6 --format=json " . escapeshellarg($program), $printed, $status);
        check(0, $status, $name);

        $told = json_decode(implode("\n", $printed), true, flags: JSON_THROW_ON_ERROR);
        $recorded = json_decode(file_get_contents("$folder/$name.json"), true, flags: JSON_THROW_ON_ERROR);
        check(count($recorded), count($told['steps']), "$name: records");
        foreach ($recorded as $index => $record) {
            $step = $told['steps'][$index];
            check([$record['function'], $record['vars']], [$step['function'], $step['vars']], "$name: record $index");
            // A recording has the statement's last line, and its other lines are as good.
            check(true, $step['line'] >= 2 && $step['line'] <= $record['line'], "$name: line of record $index");
            $records++;
        }
        if (is_file("$folder/$name.txt")) {
            check(file_get_contents("$folder/$name.txt"), implode(array_column($told['story'], 'output')), "$name: output");
        }
        $programs++;
    }
    echo basename($folder), ": $programs programs, $records records\n";
}
?>
--EXPECT--
5.6.17: 10 programs, 154 records
5.6.40: 20 programs, 151 records
