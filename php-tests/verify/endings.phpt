--TEST--
verify() follows a script to its end, however it is saved and however it ends
--FILE--
<?php
require __DIR__ . '/command.inc';
show('');
show('no code at all');
show("#!/usr/bin/env php\n<?php echo __LINE__;");
show("\u{feff}<?php\r\n\$a = \"caf\xe9\";\r\n?>\r\n<p><?= \$a ?></p>\r\n");
show('<?php function f($a = 1, $b) {} $holdsTheFileName = new Exception;');
show('<?php $a = [1]; return; $b = 2;');
show('<?php $a = [1]; exit(3);');
show('<?php throw new Exception("uncaught");');
show('<?php class A { function __destruct() { echo "bye"; } } $a = new A;');
show('<?php register_shutdown_function(function () { $a = [1, 2]; echo count($a); });');
?>
--EXPECTF--
agrees: 0 statements, 1 full comparison
agrees: 1 statement, 2 full comparisons
agrees: 1 statement, 2 full comparisons
agrees: %d statements, %d full comparisons
agrees: 1 statement, 2 full comparisons
agrees: 2 statements, 2 full comparisons
agrees: 2 statements, 2 full comparisons
agrees: 1 statement, 1 full comparison
agrees: 3 statements, 4 full comparisons
agrees: 4 statements, 5 full comparisons
