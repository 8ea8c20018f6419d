;;; telomare-mode.el --- Major mode for Telomare, with costs from Eglot  -*- lexical-binding: t; -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "30.1"))
;; Keywords: languages
;; SPDX-License-Identifier: Apache-2.0

;;; Commentary:

;; Colours Telomare source and connects Eglot to telomare-analyzer, which
;; shows each function's memory bound, step bound and iteration cap.
;;
;;   (require 'telomare-mode)
;;   (add-hook 'telomare-mode-hook #'eglot-ensure)

;;; Code:

(require 'eglot)

(defgroup telomare nil
  "Support for the Telomare language."
  :group 'languages)

(defcustom telomare-analyzer-program "telomare-analyzer"
  "The name or path of the language server."
  :type 'string)

(defvar telomare-mode-syntax-table
  (let ((table (make-syntax-table)))
    (modify-syntax-entry ?\{ "(}1nb" table)
    (modify-syntax-entry ?\} "){4nb" table)
    (modify-syntax-entry ?- ". 123" table)
    (modify-syntax-entry ?\n ">" table)
    (modify-syntax-entry ?. "_" table)
    (modify-syntax-entry ?$ "'" table)
    (dolist (punctuation '(?= ?>))
      (modify-syntax-entry punctuation "." table))
    table)
  "Syntax table for `telomare-mode'.")

(defun telomare--mark-lambdas (start end)
  "Stop each lambda's backslash between START and END from escaping anything.
Otherwise the bracket of a pair pattern would not count as one."
  (goto-char start)
  (while (search-forward "\\" end t)
    (let ((backslash (1- (point))))
      (unless (nth 3 (save-excursion (syntax-ppss backslash)))
        (put-text-property backslash (point) 'syntax-table (string-to-syntax "."))))))

(defconst telomare--font-lock-keywords
  `((,(regexp-opt '("let" "in" "if" "then" "else" "case" "of" "import" "qualified" "as") 'symbols)
     . 'font-lock-keyword-face)
    (,(regexp-opt '("left" "right" "pair" "app" "trace" "zero") 'symbols)
     . 'font-lock-builtin-face)
    (,(rx line-start (group alpha (* (any alnum "_."))) (* (any " \t\n")) (any "=:"))
     1 'font-lock-function-name-face)
    (,(rx (? "$") symbol-start (+ digit)) . 'font-lock-constant-face))
  "What `telomare-mode' colours besides strings and comments.")

(defun telomare--follow-indentation ()
  "After a line break, go to the column that the server gave the new line.
Eglot inserts the spaces after point."
  (when (eq last-command-event ?\n)
    (skip-chars-forward " ")))

;;;###autoload
(define-derived-mode telomare-mode prog-mode "Telomare"
  "Major mode for Telomare source."
  (setq-local comment-start "-- "
              comment-start-skip (rx (or (>= 2 "-") "{-") (* blank))
              font-lock-defaults '(telomare--font-lock-keywords)
              syntax-propertize-function #'telomare--mark-lambdas
              indent-tabs-mode nil
              ;; A long hint would otherwise wrap and push aligned lines apart.
              truncate-lines t)
  ;; Columns carry meaning, so only the server may move a line.
  (electric-indent-local-mode -1)
  (add-hook 'post-self-insert-hook #'telomare--follow-indentation 99 t))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.tel\\'" . telomare-mode))

(defclass telomare-eglot-server (eglot-lsp-server) ()
  :documentation "A connection to telomare-analyzer.")

(cl-defmethod eglot-initialization-options ((_server telomare-eglot-server))
  "Ask to be told when hints change, which Eglot does not do by itself."
  '(:refreshHints t))

(cl-defmethod eglot-handle-request
  ((server telomare-eglot-server) (_method (eql workspace/inlayHint/refresh)) &rest _parameters)
  "Fetch all hints again in the buffers of SERVER.
Eglot asks only around an edit, but an edit can change a bound on any line.
It has no public function for this."
  (dolist (buffer (eglot--managed-buffers server))
    (with-current-buffer buffer
      (when eglot-inlay-hints-mode
        (without-restriction
          (eglot--update-hints-1 (point-min) (point-max)))))))

(defun telomare--include-last-hint (update from to)
  "Call UPDATE on FROM and TO, but past the end of a Telomare buffer if TO is it.
Eglot paints a hint at a region's end and never clears one, so on a last line
without a line break they would pile up."
  (if (and (derived-mode-p 'telomare-mode) (> to (buffer-size)))
      (cl-letf* ((convert (symbol-function 'eglot--pos-to-lsp-position))
                 ((symbol-function 'eglot--pos-to-lsp-position)
                  (lambda (&optional position)
                    (funcall convert (and position (min position to))))))
        (funcall update from (1+ to)))
    (funcall update from to)))

(advice-add 'eglot--update-hints-1 :around #'telomare--include-last-hint)

(defun telomare--decode-accents (arguments)
  "Decode the accents in the URI in ARGUMENTS, if it is that of a Telomare file.
Eglot leaves them as bytes, and then finds no file for a diagnostic, a
definition or a rename."
  (let* ((uri (car arguments))
         (text (if (keywordp uri) (substring (symbol-name uri) 1) uri)))
    (if (string-suffix-p ".tel" text)
        (list (replace-regexp-in-string
               (rx (+ "%" (any "89A-Fa-f") xdigit))
               (lambda (escapes)
                 (save-match-data (decode-coding-string (url-unhex-string escapes) 'utf-8)))
               text t t))
      arguments)))

(advice-add 'eglot-uri-to-path :filter-args #'telomare--decode-accents)

(defun telomare--server-contact (&rest _context)
  "Tell Eglot how to start the server."
  (list 'telomare-eglot-server telomare-analyzer-program))

(add-to-list 'eglot-server-programs '(telomare-mode . telomare--server-contact))

(provide 'telomare-mode)
;;; telomare-mode.el ends here
