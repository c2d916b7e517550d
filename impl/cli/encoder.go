package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/encoder"
)

func encoderCommand() *cobra.Command {
	return noun("encoder", "Get the model that routes by meaning and serves embeddings", "  switchboard encoder pull",
		encoderPullCommand(), encoderStatusCommand(), encoderRemoveCommand())
}

func encoderPullCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pull [MODEL]",
		Short: "Download a sentence encoder into the data folder",
		Long: `Download a sentence encoder from Hugging Face into the data folder, and check it against pinned checksums.
MODEL is english (the default, 91 MB), multilingual (480 MB), or the folder of a model to copy.
Run it as the server's user. A running server takes the model up by itself, and a failed download changes nothing.`,
		Example: `  switchboard encoder pull
  switchboard encoder pull multilingual`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"english", "multilingual"},
	}
	return configured(command, func(cfg config.Config, args []string) (err error) {
		if cfg.Encoder.Folder != "" {
			return errors.New("the server uses the model in encoder.folder. Remove that key to use a downloaded one")
		}
		source := encoder.Offered[0]
		if len(args) > 0 {
			if source, err = encoder.FindSource(args[0]); err != nil {
				return err
			}
		}
		installer := encoder.Installer{DataDir: cfg.DataDir, Hub: cfg.Encoder.Hub}
		var bar *progressbar.ProgressBar
		err = installer.Pull(command.Context(), source, func(done int64) {
			if bar == nil {
				bar = progressbar.NewOptions64(source.Size(), progressbar.OptionSetWriter(os.Stderr),
					progressbar.OptionSetDescription(source.Name), progressbar.OptionSetWidth(20),
					progressbar.OptionShowBytes(true), progressbar.OptionThrottle(redrawInterval()))
			}
			_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop
		})
		if bar != nil {
			fmt.Fprintln(os.Stderr)
		}
		if err != nil {
			return err
		}
		return outputOf(command).show(struct {
			Name   string `json:"name"`
			Folder string `json:"folder"`
		}{source.Name, installer.Folder()}, source.Name+" is installed in "+installer.Folder())
	})
}

func encoderRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "remove", Short: "Delete the downloaded encoder, so that routing goes by words alone", Args: cobra.NoArgs,
		Example: "  switchboard encoder remove",
	}
	return configured(command, func(cfg config.Config, _ []string) error {
		installer := encoder.Installer{DataDir: cfg.DataDir}
		if err := installer.Remove(); err != nil {
			return err
		}
		return outputOf(command).show(struct {
			Folder string `json:"folder"`
		}{installer.Folder()}, "There is no encoder in "+installer.Folder()+" now.")
	})
}

func encoderStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the server's encoder, and what the inbox has learnt with it", Args: cobra.NoArgs,
		Example: "  switchboard encoder status",
		RunE: remote(func(c *call, _ []string) error {
			status, err := body(c.GetEncoderWithResponse(c.ctx))
			if err != nil {
				return err
			}
			classifier, err := body(c.GetInboxClassifierWithResponse(c.ctx))
			if err != nil {
				return err
			}
			routing := fmt.Sprintf("by words, from %d examples", classifier.Examples)
			if classifier.Encoder != "" {
				routing = fmt.Sprintf("by meaning and words, from %d examples", classifier.Examples)
			}
			if classifier.Learning {
				routing += fmt.Sprintf("; still learning, with %d texts to encode", classifier.ToEncode)
			}
			return c.show(struct {
				Encoder    *api.Encoder         `json:"encoder"`
				Classifier *api.InboxClassifier `json:"classifier"`
			}{status, classifier},
				facts("Encoder", string(status.Status), "Model", status.Name, "Error", status.Error, "Routing", routing))
		}),
	}
}
